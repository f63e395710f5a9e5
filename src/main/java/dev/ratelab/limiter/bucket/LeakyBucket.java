package dev.ratelab.limiter.bucket;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.ExactAlgorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;

/**
 * Requests pour into a bucket that drains steadily, and what would overflow is rejected. As a queue it serves each
 * request when those ahead have drained, so its output has no bursts. As a meter it decides as a token bucket does.
 */
public final class LeakyBucket extends ExactAlgorithm {
    /** Whether requests wait for the level to drain. */
    public enum Mode {
        QUEUE,
        METER
    }

    public static final Param<Long> CAPACITY =
            Param.required("capacity", Kinds.POSITIVE_COUNT, "10", "limiter.bucket.fields.leakyCapacityHelp");
    public static final Param<Rate> RATE =
            Param.required("rate", Kinds.RATE, "10/10s", "limiter.bucket.fields.leakyRateHelp");
    public static final Param<Mode> MODE = Param.choice("mode", Mode.QUEUE, "limiter.bucket.fields.leakyModeHelp");

    public LeakyBucket() {
        super(
                "leaky-bucket",
                "limiter.bucket.fields.leakyTitle",
                "limiter.bucket.fields.leakySummary",
                CAPACITY,
                RATE,
                MODE);
    }

    @Override
    public void check(Settings settings) {
        if (settings.get(MODE) == Mode.QUEUE
                && settings.get(CAPACITY) / settings.get(RATE).perNano() > InputLimits.SIMULATED_NANOS) {
            throw InputException.of("limiter.check.queueDrainsTooLong");
        }
    }

    @Override
    public Gauge gauge(Settings settings) {
        return new Gauge(Message.of("limiter.gauge.level"), settings.get(CAPACITY));
    }

    @Override
    public Shape.Bucket shape(Settings settings) {
        return new Shape.Bucket(
                settings.get(CAPACITY), settings.get(RATE), Shape.Fit.EXACT, settings.get(MODE) == Mode.QUEUE);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new Bucket(shape(settings), context);
    }

    private static final class Bucket extends Backlog {
        private final boolean queues;

        Bucket(Shape.Bucket shape, Context context) {
            super(shape, context);
            queues = shape.paces();
        }

        @Override
        public long decide(int key, long nowNanos, long cost) {
            if (!queues) {
                return super.decide(key, nowNanos, cost);
            }
            return narrow(nowNanos) ? waitFor(tryAdd(key, nowNanos, cost)) : decideInSteps(key, nowNanos, cost);
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            long waitNanos = queues ? drainNanos(key, nowNanos) : 0;
            add(key, nowNanos, cost);
            return waitNanos;
        }

        @Override
        public Mechanism mechanism(int key, long nowNanos) {
            return new Mechanism.Level(level(key, nowNanos), capacity, queues);
        }

        @Override
        public void explain(int key, long nowNanos, long cost, Calculation calculation) {
            double level = level(key, nowNanos);
            lastRequestNanos(calculation).ifPresent(last -> {
                String drain = drainSince(last, nowNanos);
                Message step =
                        level == 0 ? Message.of("limiter.step.minusToEmpty", drain) : Message.verbatim("− " + drain);
                calculation
                        .add(Message.of("limiter.step.levelAfterLast"), level(key, last))
                        .add(step, level(key, last) - level);
            });
            boolean fits = fits(key, nowNanos, cost);
            calculation
                    .add(Message.of("limiter.step.levelNow"), level)
                    .add(Message.of("limiter.step.plusThisRequest"), cost)
                    .addComparison(
                            Message.of("limiter.step.againstCapacity"),
                            Calculation.amount(level + cost),
                            fits,
                            Numbers.grouped(capacity))
                    .rejectedBecause(Message.of("limiter.reason.overflow"));
            if (fits && queues) {
                calculation.addTime(
                        Message.of("limiter.step.waitForLevel", rate.toString()), drainNanos(key, nowNanos));
            }
        }
    }
}
