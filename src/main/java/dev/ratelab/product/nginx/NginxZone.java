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
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.math.BigInteger;
import java.util.stream.IntStream;

/**
 * The state of {@link Nginx}. A key's first cell is the millisecond of its last accepted request, or 0 if it is not in
 * the zone. The second is its excess then. Like nginx, this counts in thousandths of a request.
 */
class NginxZone extends ArrayLimiter {
    /** One request. */
    static final long ONE = 1000;

    final MillisecondClock clock;
    private final long perSecond;
    private final long burst;

    /** Up to this excess, a request is served without a wait. */
    private final long undelayed;

    NginxZone(Shape shape, Settings settings, Context context, int cellsPerKey) {
        super(shape, context, cellsPerKey);
        clock = MillisecondClock.of(context);
        perSecond = Nginx.thousandthsPerSecond(settings.get(Nginx.RATE));
        burst = ONE * settings.get(Nginx.BURST);
        undelayed = settings.get(Nginx.NODELAY) ? burst : ONE * settings.get(Nginx.DELAY);
    }

    final long lastMillis(int key) {
        return cells[width * key];
    }

    final long stored(int key) {
        return cells[width * key + 1];
    }

    final void store(int key, long millis, long excess) {
        cells[width * key] = millis;
        cells[width * key + 1] = excess;
    }

    final long drained(int key, long nowMillis) {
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
    public final boolean fits(int key, long nowNanos, long cost) {
        return excess(key, nowNanos) <= burst;
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        long excess = excess(key, nowNanos);
        store(key, clock.millisAt(nowNanos), excess);
        return delayNanos(excess);
    }

    @Override
    public final long remaining(int key, long nowNanos) {
        return Math.max(0, burst + ONE - excess(key, nowNanos)) / ONE;
    }

    private long nanosUntilAtMost(int key, long nowNanos, long excess) {
        long drainMillis = ExactMath.mulDivUp(stored(key) + ONE - excess, 1000, perSecond);
        return clock.nanosOf(lastMillis(key) + drainMillis) - nowNanos;
    }

    @Override
    protected final long shortfallNanos(int key, long nowNanos, long cost) {
        return nanosUntilAtMost(key, nowNanos, burst);
    }

    @Override
    public final long resetNanos(int key, long nowNanos, long full) {
        return excess(key, nowNanos) == 0 ? 0 : nanosUntilAtMost(key, nowNanos, 0);
    }

    /** A new burst may need the other kind of zone, which keeps the same two values. */
    @Override
    protected void takeStateOf(ArrayLimiter previous, long nowNanos) {
        if (previous instanceof NginxZone old && old.perSecond == perSecond) {
            IntStream.range(0, old.keys()).forEach(key -> store(key, old.lastMillis(key), old.stored(key)));
        } else {
            super.takeStateOf(previous, nowNanos);
        }
    }

    @Override
    protected final Spent spent(int key, long nowNanos) {
        return Spent.ofParts(BigInteger.valueOf(excess(key, nowNanos)), ONE);
    }

    @Override
    protected final void carry(int key, long nowNanos, Spent spent) {
        long excess = spent.inParts(ONE).longValue();
        if (excess > 0) {
            // The stored excess leaves out the last accepted request.
            store(key, clock.millisAt(nowNanos), excess - ONE);
        }
    }

    @Override
    public final double gauge(int key, long nowNanos) {
        return (double) excess(key, nowNanos) / ONE;
    }

    @Override
    protected final long storedNumbers(int key) {
        return 2;
    }

    @Override
    public final Mechanism mechanism(int key, long nowNanos) {
        return new Mechanism.Level(gauge(key, nowNanos), shape().capacity(), undelayed < burst);
    }

    @Override
    public final void explain(int key, long nowNanos, long cost, Calculation calculation) {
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
