package dev.ratelab.product.nginx;

import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Settings;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * A zone that drops old keys as nginx does: each new key may drop the two least recently seen. A dropped key is let off
 * up to one request of excess, which shows only where a burst takes over a minute to drain, so other zones skip this.
 *
 * <p>Two more cells per key link it to the keys seen before and after it. They hold a key plus one, or 0 for none.
 */
final class NginxForgetfulZone extends NginxZone {
    private static final long KEPT_MILLIS = 60_000;
    private static final int WIDTH = 4;
    private static final int OLDER = 2;
    private static final int NEWER = 3;

    private int oldest = -1;
    private int newest = -1;

    NginxForgetfulZone(Shape shape, Settings settings, Context context) {
        super(shape, settings, context, WIDTH);
    }

    static boolean matters(Settings settings) {
        return (settings.get(Nginx.BURST) + 1) * ONE
                > Nginx.thousandthsPerSecond(settings.get(Nginx.RATE)) * (KEPT_MILLIS / 1000);
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        if (lastMillis(key) != 0) {
            unlink(key);
        } else if (dropOldest(clock.millisAt(nowNanos))) {
            dropOldest(clock.millisAt(nowNanos));
        }
        append(key);
        return super.charge(key, nowNanos, cost);
    }

    @Override
    public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
        if (lastMillis(key) != 0) {
            unlink(key);
            append(key);
        }
    }

    /** The keys keep their order. Where the previous limiter had none, it is that of their last accepted requests. */
    @Override
    protected void takeStateOf(ArrayLimiter previous, long nowNanos) {
        super.takeStateOf(previous, nowNanos);
        IntStream oldestFirst = previous instanceof NginxForgetfulZone old
                ? IntStream.iterate(old.oldest, key -> key >= 0, old::newer)
                : IntStream.range(0, keys())
                        .boxed()
                        .sorted(Comparator.comparingLong(this::lastMillis))
                        .mapToInt(key -> key);
        oldestFirst.filter(key -> lastMillis(key) != 0).forEachOrdered(this::append);
    }

    @Override
    public void forget(int key) {
        if (lastMillis(key) != 0) {
            unlink(key);
        }
        super.forget(key);
    }

    private boolean dropOldest(long nowMillis) {
        int key = oldest;
        if (key < 0 || nowMillis - lastMillis(key) < KEPT_MILLIS || stored(key) > drained(key, nowMillis)) {
            return false;
        }
        unlink(key);
        // The excess is never read while the time is 0. It is not zero, so that the key still counts as having had
        // state.
        store(key, 0, 1);
        return true;
    }

    private int newer(int key) {
        return (int) cells[WIDTH * key + NEWER] - 1;
    }

    private void unlink(int key) {
        join((int) cells[WIDTH * key + OLDER] - 1, newer(key));
    }

    private void append(int key) {
        join(newest, key);
        join(key, -1);
    }

    private void join(int older, int newer) {
        if (older < 0) {
            oldest = newer;
        } else {
            cells[WIDTH * older + NEWER] = newer + 1L;
        }
        if (newer < 0) {
            newest = older;
        } else {
            cells[WIDTH * newer + OLDER] = older + 1L;
        }
    }

    @Override
    protected void copyState(ArrayLimiter other) {
        super.copyState(other);
        oldest = ((NginxForgetfulZone) other).oldest;
        newest = ((NginxForgetfulZone) other).newest;
    }
}
