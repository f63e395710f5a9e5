package dev.ratelab.product.resilience4j;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.ProductAlgorithm;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.List;

/**
 * Resilience4j's {@code AtomicRateLimiter}: a fixed window from each key's first request, in which a caller may borrow
 * from the cycles that begin within its timeout, and then waits for them.
 */
public record Resilience4j() implements ProductAlgorithm {
    public static final Param<Long> LIMIT_FOR_PERIOD = Param.required(
            "limitForPeriod",
            Kinds.AMOUNT,
            "10",
            Message.of("product.resilience4j.limiter.resilience4jLimitForPeriodHelp"));
    public static final Param<Long> REFRESH_PERIOD = Param.required(
            "limitRefreshPeriod",
            Kinds.LENGTH,
            "10s",
            Message.of("product.resilience4j.limiter.resilience4jRefreshPeriodHelp"));
    public static final Param<Long> TIMEOUT = Param.withDefault(
            "timeoutDuration",
            Kinds.OFFSET,
            5 * Durations.SECOND,
            Message.of("product.resilience4j.limiter.resilience4jTimeoutHelp"));

    @Override
    public String type() {
        return "resilience4j";
    }

    @Override
    public Message title() {
        return Message.of("product.resilience4j.limiter.resilience4jTitle");
    }

    @Override
    public Message summary() {
        return Message.of("product.resilience4j.limiter.resilience4jSummary");
    }

    @Override
    public Message caveat() {
        return Message.of("product.resilience4j.limiter.resilience4jCaveat");
    }

    @Override
    public List<Param<?>> params() {
        return List.of(LIMIT_FOR_PERIOD, REFRESH_PERIOD, TIMEOUT);
    }

    @Override
    public Gauge gauge(Settings settings) {
        return new Gauge(Message.of("limiter.gauge.permitsTaken"), settings.get(LIMIT_FOR_PERIOD));
    }

    @Override
    public Shape shape(Settings settings) {
        long timeoutNanos = settings.get(TIMEOUT);
        return new Shape.Window(
                settings.get(LIMIT_FOR_PERIOD),
                settings.get(REFRESH_PERIOD),
                timeoutNanos == 0 ? Shape.Fit.EXACT : Shape.Fit.ROUGH,
                Shape.Counting.CYCLES,
                1,
                false,
                0,
                timeoutNanos);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new Cycles(settings, context);
    }

    /** Per key: its cycle's end, or 0 before the first request, and the permits taken, from later cycles too. */
    private static final class Cycles extends Limiter {
        private final long limit;
        private final long periodNanos;
        private final long timeoutNanos;

        /** The timeout covers this many cycle starts, and one more from this near a cycle's end. */
        private final long wholeCycles;

        private final long restNanos;

        Cycles(Settings settings, Context context) {
            super(context, 2, false);
            limit = settings.get(LIMIT_FOR_PERIOD);
            periodNanos = settings.get(REFRESH_PERIOD);
            timeoutNanos = settings.get(TIMEOUT);
            wholeCycles = timeoutNanos / periodNanos;
            restNanos = timeoutNanos % periodNanos;
        }

        private long cyclesSince(int key, long nowNanos) {
            return nowNanos < cells[2 * key] ? 0 : (nowNanos - cells[2 * key]) / periodNanos + 1;
        }

        private long endNanos(int key, long nowNanos) {
            return cells[2 * key] == 0
                    ? nowNanos + periodNanos
                    : cells[2 * key] + cyclesSince(key, nowNanos) * periodNanos;
        }

        private long taken(int key, long nowNanos) {
            return Math.max(0, cells[2 * key + 1] - permitsOf(cyclesSince(key, nowNanos)));
        }

        private long permitsOf(long cycles) {
            return ExactMath.mulDiv(cycles, limit, 1);
        }

        /** The wait for the cycle that covers this cost. */
        private long delayNanos(int key, long nowNanos, long cost) {
            long lacking = taken(key, nowNanos) + cost - limit;
            return lacking <= 0
                    ? 0
                    : ExactMath.plus(
                            endNanos(key, nowNanos) - nowNanos,
                            ExactMath.mulDiv((lacking - 1) / limit, periodNanos, 1));
        }

        @Override
        public long remaining(int key, long nowNanos) {
            long ahead = wholeCycles + (restNanos > 0 && endNanos(key, nowNanos) - nowNanos <= restNanos ? 1 : 0);
            return Math.max(0, Math.min(permitsOf(ahead + 1), UNKNOWN - 1) - taken(key, nowNanos));
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            if (nowNanos >= cells[2 * key]) {
                cells[2 * key + 1] = taken(key, nowNanos);
                cells[2 * key] = endNanos(key, nowNanos);
            }
            long waitNanos = delayNanos(key, nowNanos, cost);
            cells[2 * key + 1] += cost;
            return waitNanos;
        }

        @Override
        public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
            // Cycles start at the first request, whatever its outcome.
            if (cells[2 * key] == 0) {
                charge(key, nowNanos, 0);
            }
        }

        @Override
        public long decide(int key, long nowNanos, long cost) {
            if (nowNanos >= cells[2 * key]) {
                charge(key, nowNanos, 0);
            }
            // Without a branch on the verdict, which cannot be predicted.
            long lacking = cells[2 * key + 1] + cost - limit;
            long waits = -lacking >> 63;
            long laterNanos = ExactMath.mulDiv(((lacking - 1) & waits) / limit, periodNanos, 1);
            long waitNanos = ExactMath.plus(cells[2 * key] - nowNanos, laterNanos) & waits;
            long refused = (timeoutNanos - waitNanos) >> 63;
            cells[2 * key + 1] += cost & ~refused;
            return waitNanos | refused;
        }

        @Override
        public long shortfallNanos(int key, long nowNanos, long cost) {
            return cost > permitsOf(1 + wholeCycles + Long.signum(restNanos))
                    ? Durations.NEVER
                    : delayNanos(key, nowNanos, cost) - timeoutNanos;
        }

        @Override
        public long resetNanos(int key, long nowNanos, long full) {
            return delayNanos(key, nowNanos, full);
        }

        @Override
        public double gauge(int key, long nowNanos) {
            return (double) taken(key, nowNanos);
        }

        @Override
        public long nextEdgeNanos(int key, long nowNanos) {
            return cells[2 * key] == 0 ? Durations.NEVER : endNanos(key, nowNanos);
        }

        @Override
        public Mechanism mechanism(int key, long nowNanos) {
            long leftNanos = cells[2 * key] == 0 ? 0 : endNanos(key, nowNanos) - nowNanos;
            return new Mechanism.Counter(taken(key, nowNanos), limit, leftNanos, periodNanos, false);
        }

        @Override
        public void explain(int key, long nowNanos, long cost, Calculation working) {
            long taken = taken(key, nowNanos);
            long waitNanos = delayNanos(key, nowNanos, cost);
            working.addTime("This cycle ends at", endNanos(key, nowNanos))
                    .add(taken > limit ? "Taken, from later cycles too" : "Taken in this cycle", taken)
                    .addTotal((double) taken, cost, "limit", limit, waitNanos == 0)
                    .lacking(timeoutNanos == 0 ? "the cycle's permits are used up" : "the wait would pass the timeout");
            working.waitingFor("it waits for a later cycle's permits");
            if (waitNanos > 0 && timeoutNanos > 0) {
                working.add(
                        "Wait against the timeout",
                        Durations.label(waitNanos)
                                + (waitNanos <= timeoutNanos ? " ≤ " : " > ")
                                + Durations.label(timeoutNanos));
            }
        }
    }
}
