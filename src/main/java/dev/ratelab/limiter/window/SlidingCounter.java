package dev.ratelab.limiter.window;

import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.ExactAlgorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.Spent;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;

/**
 * Estimates the trailing window from two counters, as if the previous window's requests had been evenly spread. With 42
 * in the previous minute and 18 so far, 15 s in, it counts 42 × 0.75 + 18 = 49.5, wherever those 42 really fell.
 */
public final class SlidingCounter extends ExactAlgorithm {
    public SlidingCounter() {
        super(
                "sliding-counter",
                "limiter.window.fields.slidingCounterTitle",
                "limiter.window.fields.slidingCounterSummary",
                LIMIT,
                WINDOW);
    }

    @Override
    public Gauge gauge(Settings settings) {
        return new Gauge(Message.of("limiter.gauge.estimate"), settings.get(LIMIT));
    }

    @Override
    public boolean approximatesLog() {
        return true;
    }

    @Override
    public Shape.Window shape(Settings settings) {
        return new Shape.Window(
                settings.get(LIMIT), settings.get(WINDOW), Shape.Fit.EXACT, Shape.Counting.WEIGHTED, false);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new Counters(shape(settings), context);
    }

    /** Per key: the end of the last window that was charged, its count, and the count of the one before. */
    private static final class Counters extends ArrayLimiter {
        private final long limit;
        private final long windowNanos;
        private final ClockGrid grid;

        Counters(Shape.Window shape, Context context) {
            super(shape, context, 3);
            limit = shape.capacity();
            windowNanos = shape.lengthNanos();
            grid = ClockGrid.of(windowNanos, context);
        }

        @Override
        public long nextEdgeNanos(int key, long nowNanos) {
            return nowNanos < cells[3 * key] ? cells[3 * key] : grid.endAfter(nowNanos);
        }

        private long current(int key, long endNanos) {
            return cells[3 * key] == endNanos ? cells[3 * key + 1] : 0;
        }

        private long previous(int key, long endNanos) {
            return cells[3 * key] == endNanos ? cells[3 * key + 2] : current(key, endNanos - windowNanos);
        }

        /** The estimate, rounded down. */
        @Override
        protected long used(int key, long nowNanos) {
            long end = nextEdgeNanos(key, nowNanos);
            return ExactMath.mulDiv(previous(key, end), end - nowNanos, windowNanos) + current(key, end);
        }

        @Override
        public long remaining(int key, long nowNanos) {
            return Math.max(0, limit - used(key, nowNanos));
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            long end = nextEdgeNanos(key, nowNanos);
            cells[3 * key + 2] = previous(key, end);
            cells[3 * key + 1] = current(key, end) + cost;
            cells[3 * key] = end;
            return 0;
        }

        @Override
        protected long shortfallNanos(int key, long nowNanos, long cost) {
            if (cost > limit) {
                return Durations.NEVER;
            }
            long end = nextEdgeNanos(key, nowNanos);
            if (current(key, end) + cost > limit) {
                end += windowNanos;
            }
            // The weighted count must fall below room + 1, since the estimate is rounded down.
            long room = limit - cost - current(key, end);
            long mostCoveredNanos = ExactMath.mulDivUp(room + 1, windowNanos, previous(key, end)) - 1;
            return end - mostCoveredNanos - nowNanos;
        }

        @Override
        protected boolean canCopy(ArrayLimiter previous) {
            return ((Counters) previous).windowNanos == windowNanos;
        }

        @Override
        protected void carry(int key, long nowNanos, Spent spent) {
            charge(key, nowNanos, Math.max(0, spent.whole()));
        }

        @Override
        public double gauge(int key, long nowNanos) {
            Mechanism.Weighted state = mechanism(key, nowNanos);
            return state.previous() * state.share() + state.current();
        }

        @Override
        public Mechanism.Weighted mechanism(int key, long nowNanos) {
            long end = nextEdgeNanos(key, nowNanos);
            return new Mechanism.Weighted(
                    previous(key, end), (double) (end - nowNanos) / windowNanos, current(key, end), limit);
        }

        @Override
        public void explain(int key, long nowNanos, long cost, Calculation calculation) {
            Mechanism.Weighted state = mechanism(key, nowNanos);

            calculation
                    .add(Message.of("limiter.step.previousWindow"), state.previous())
                    .add(
                            Message.of("limiter.step.stillCovered", Calculation.amount(state.share())),
                            state.previous() * state.share())
                    .add(Message.of("limiter.step.plusThisWindow"), state.current())
                    .add(Message.of("limiter.step.estimate"), gauge(key, nowNanos));
            explainCount(Message.of("limiter.step.roundedDown"), key, nowNanos, cost, calculation);
            calculation.rejectedBecause(Message.of("limiter.reason.estimateAtLimit"));
        }
    }
}
