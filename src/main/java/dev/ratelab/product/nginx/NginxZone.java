package dev.ratelab.product.nginx;

import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.MillisecondClock;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.Spent;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntLinkedOpenHashSet;
import java.math.BigInteger;
import java.util.stream.IntStream;

/**
 * The state of {@link Nginx}. A key's first cell is the millisecond of its last accepted request, or 0 if it is not in
 * the zone. The second is its excess then. Like nginx, this counts in thousandths of a request.
 *
 * <p>Each new key may make nginx drop the two that it saw least recently. A dropped key loses up to one request of
 * excess. That shows only where a burst takes over a minute to drain, so other zones do not keep their keys in order.
 */
final class NginxZone extends ArrayLimiter {
    /** One request. */
    private static final long ONE = 1000;

    /** nginx keeps a key for at least this long after its last accepted request. */
    private static final long KEPT_MILLIS = 60_000;

    private static final long BYTES_PER_ORDERED_KEY = 24;

    private final MillisecondClock clock;
    private final long perSecond;
    private final long burst;

    /** Up to this excess, a request is served without a wait. */
    private final long undelayed;

    private final boolean dropsKeys;

    /** If the zone drops keys: those that are in it, with the least recently seen first. */
    private IntLinkedOpenHashSet order = new IntLinkedOpenHashSet();

    NginxZone(Shape shape, Settings settings, Context context) {
        super(shape, context, 2);
        clock = MillisecondClock.of(context);
        perSecond = Nginx.thousandthsPerSecond(settings.get(Nginx.RATE));
        burst = ONE * settings.get(Nginx.BURST);
        undelayed = settings.get(Nginx.NODELAY) ? burst : ONE * settings.get(Nginx.DELAY);
        dropsKeys = burst + ONE > perSecond * (KEPT_MILLIS / 1000);
    }

    private long lastMillis(int key) {
        return cells[2 * key];
    }

    private long stored(int key) {
        return cells[2 * key + 1];
    }

    private void store(int key, long millis, long excess) {
        cells[2 * key] = millis;
        cells[2 * key + 1] = excess;
    }

    private long drained(int key, long nowMillis) {
        return ExactMath.mulDiv(perSecond, nowMillis - lastMillis(key), 1000);
    }

    /** The excess that a request would leave. */
    private long excess(int key, long nowNanos) {
        return lastMillis(key) == 0 ? 0 : Math.max(0, stored(key) + ONE - drained(key, clock.millisAt(nowNanos)));
    }

    private long delayNanos(long excess) {
        return Math.max(0, excess - undelayed) * 1000 / perSecond * Durations.MILLISECOND;
    }

    @Override
    public boolean fits(int key, long nowNanos, long cost) {
        return excess(key, nowNanos) <= burst;
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        long nowMillis = clock.millisAt(nowNanos);
        if (dropsKeys) {
            if (lastMillis(key) == 0 && dropOldest(nowMillis)) {
                dropOldest(nowMillis);
            }
            order.addAndMoveToLast(key);
        }
        long excess = excess(key, nowNanos);
        store(key, nowMillis, excess);
        return delayNanos(excess);
    }

    private boolean dropOldest(long nowMillis) {
        int key = order.isEmpty() ? -1 : order.firstInt();
        if (key < 0 || nowMillis - lastMillis(key) < KEPT_MILLIS || stored(key) > drained(key, nowMillis)) {
            return false;
        }
        // The excess is never read while the time is 0. It is not zero, so that the key still counts as having had
        // state.
        store(order.removeFirstInt(), 0, 1);
        return true;
    }

    @Override
    public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
        if (dropsKeys && lastMillis(key) != 0) {
            order.addAndMoveToLast(key);
        }
    }

    @Override
    public long remaining(int key, long nowNanos) {
        return Math.max(0, burst + ONE - excess(key, nowNanos)) / ONE;
    }

    private long nanosUntilAtMost(int key, long nowNanos, long excess) {
        long drainMillis = ExactMath.mulDivUp(stored(key) + ONE - excess, 1000, perSecond);
        return clock.nanosOf(lastMillis(key) + drainMillis) - nowNanos;
    }

    @Override
    protected long shortfallNanos(int key, long nowNanos, long cost) {
        return nanosUntilAtMost(key, nowNanos, burst);
    }

    @Override
    public long resetNanos(int key, long nowNanos, long full) {
        return excess(key, nowNanos) == 0 ? 0 : nanosUntilAtMost(key, nowNanos, 0);
    }

    @Override
    protected boolean canCopy(ArrayLimiter previous) {
        return ((NginxZone) previous).perSecond == perSecond;
    }

    /** The keys keep their order. Where the previous limiter had none, it is that of their last accepted requests. */
    @Override
    protected void takeStateOf(ArrayLimiter previous, long nowNanos) {
        super.takeStateOf(previous, nowNanos);
        order.clear();
        if (dropsKeys) {
            int[] oldestFirst;
            if (previous instanceof NginxZone old && old.dropsKeys) {
                oldestFirst = old.order.toIntArray();
            } else {
                oldestFirst = IntStream.range(0, keys()).toArray();
                IntArrays.stableSort(oldestFirst, (a, b) -> Long.compare(lastMillis(a), lastMillis(b)));
            }
            IntStream.of(oldestFirst).filter(key -> lastMillis(key) != 0).forEachOrdered(order::add);
        }
    }

    @Override
    protected void copyState(ArrayLimiter other) {
        super.copyState(other);
        order = ((NginxZone) other).order.clone();
    }

    @Override
    public void forget(int key) {
        super.forget(key);
        order.remove(key);
    }

    @Override
    public long heapBytes() {
        return super.heapBytes() + BYTES_PER_ORDERED_KEY * order.size();
    }

    @Override
    protected Spent spent(int key, long nowNanos) {
        return Spent.ofParts(BigInteger.valueOf(excess(key, nowNanos)), ONE);
    }

    @Override
    protected void carry(int key, long nowNanos, Spent spent) {
        long excess = spent.inParts(ONE).longValue();
        if (excess > 0) {
            // The stored excess leaves out the last accepted request.
            store(key, clock.millisAt(nowNanos), excess - ONE);
        }
    }

    @Override
    public double gauge(int key, long nowNanos) {
        return (double) excess(key, nowNanos) / ONE;
    }

    @Override
    public Mechanism mechanism(int key, long nowNanos) {
        return new Mechanism.Level(gauge(key, nowNanos), shape().capacity(), undelayed < burst);
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Calculation calculation) {
        long excess = excess(key, nowNanos);
        String rate = Calculation.amount((double) perSecond / ONE) + "/s";
        if (lastMillis(key) == 0) {
            calculation.add(Message.of("limiter.step.key"), Message.of("product.nginx.limiter.notInZone"));
        } else {
            String drain = Numbers.grouped(clock.millisAt(nowNanos) - lastMillis(key)) + " ms × " + rate;
            calculation
                    .add(Message.of("product.nginx.limiter.excessAfterLast"), (double) stored(key) / ONE)
                    .add(Message.of("limiter.step.plusThisRequest"), 1)
                    .add(
                            excess == 0
                                    ? Message.of("limiter.step.minusToEmpty", drain)
                                    : Message.verbatim("− " + drain),
                            (double) (stored(key) + ONE - excess) / ONE);
        }
        calculation
                .addComparison(
                        Message.of("product.nginx.limiter.againstBurst"),
                        Calculation.amount((double) excess / ONE),
                        excess <= burst,
                        Numbers.grouped(burst / ONE))
                .rejectedBecause(
                        burst == 0
                                ? Message.of("product.nginx.limiter.tooSoon")
                                : Message.of("product.nginx.limiter.burstUsedUp"));
        if (excess <= burst && excess > undelayed) {
            Message wait = undelayed == 0
                    ? Message.of("product.nginx.limiter.wait", rate)
                    : Message.of("product.nginx.limiter.waitPastDelay", undelayed / ONE, rate);
            calculation.addTime(wait, delayNanos(excess));
        }
    }
}
