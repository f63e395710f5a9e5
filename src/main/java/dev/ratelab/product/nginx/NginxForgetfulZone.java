package dev.ratelab.product.nginx;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.Settings;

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

    NginxForgetfulZone(Settings settings, Context context) {
        super(settings, context, WIDTH);
    }

    static boolean matters(Settings settings) {
        return (settings.get(Nginx.BURST) + 1) * ONE
                > Nginx.thousandthsPerSecond(settings.get(Nginx.RATE)) * (KEPT_MILLIS / 1000);
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        if (lastMillis(key) != 0) {
            unlink(key);
        } else if (dropOldest(clock.at(nowNanos))) {
            dropOldest(clock.at(nowNanos));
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

    @Override
    public long decide(int key, long nowNanos, long cost) {
        return decideInSteps(key, nowNanos, cost);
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
        cells[WIDTH * key] = 0;
        // Never read while the time is 0. It keeps the key in the count of state.
        cells[WIDTH * key + 1] = 1;
        return true;
    }

    private void unlink(int key) {
        int older = (int) cells[WIDTH * key + OLDER] - 1;
        int newer = (int) cells[WIDTH * key + NEWER] - 1;
        join(older, newer);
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
    public void copyFrom(Limiter other) {
        super.copyFrom(other);
        oldest = ((NginxForgetfulZone) other).oldest;
        newest = ((NginxForgetfulZone) other).newest;
    }
}
