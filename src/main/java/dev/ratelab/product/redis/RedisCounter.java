package dev.ratelab.product.redis;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.Millis;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.StoreScript;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.Map;
import java.util.Optional;

/**
 * {@code INCR}, with {@code EXPIRE} on the first hit. Redis keeps a key through the millisecond of its deadline, so the
 * window includes both its ends, which a fixed window's does not.
 */
public record RedisCounter() implements RedisWindow {
    @Override
    public String type() {
        return "redis-counter";
    }

    @Override
    public Message title() {
        return Message.of("product.redis.limiter.redisCounterTitle");
    }

    @Override
    public Message summary() {
        return Message.of("product.redis.limiter.redisCounterSummary");
    }

    @Override
    public Shape shape(Settings settings) {
        return new Shape.Window(
                settings.get(LIMIT), settings.get(WINDOW), Shape.Fit.MILLISECONDS, Shape.Counting.FIRST_REQUEST, true);
    }

    @Override
    public Optional<StoreScript> storeScript(Settings settings) {
        return Optional.of(new StoreScript(
                "fixed_window",
                Map.of(
                        "limit",
                        settings.get(LIMIT),
                        "window",
                        settings.get(WINDOW) / 1000 + TICK_MICROS,
                        "count_rejected",
                        true,
                        "first_request",
                        true,
                        "tick",
                        TICK_MICROS)));
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new Counter(settings, context);
    }

    /** Per key: the first instant at which it is gone, and its count. */
    private static final class Counter extends Limiter {
        private final long limit;
        private final long lifeNanos;
        private final Millis clock;

        Counter(Settings settings, Context context) {
            super(context, 2, false);
            limit = settings.get(LIMIT);
            lifeNanos = settings.get(WINDOW) + Durations.MILLISECOND;
            clock = Millis.of(context);
        }

        private long leftNanos(int key, long nowNanos) {
            return Math.max(0, cells[2 * key] - nowNanos);
        }

        private long used(int key, long nowNanos) {
            return nowNanos < cells[2 * key] ? cells[2 * key + 1] : 0;
        }

        @Override
        public boolean fits(int key, long nowNanos, long cost) {
            return used(key, nowNanos) < limit;
        }

        @Override
        public long remaining(int key, long nowNanos) {
            return Math.max(0, limit - used(key, nowNanos));
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            cells[2 * key + 1] = used(key, nowNanos) + 1;
            if (nowNanos >= cells[2 * key]) {
                cells[2 * key] = clock.nanosOf(clock.at(nowNanos)) + lifeNanos;
            }
            return 0;
        }

        @Override
        public boolean countsRejected() {
            return true;
        }

        @Override
        public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
            charge(key, nowNanos, cost);
        }

        @Override
        public long shortfallNanos(int key, long nowNanos, long cost) {
            return leftNanos(key, nowNanos);
        }

        @Override
        public long resetNanos(int key, long nowNanos, long full) {
            return leftNanos(key, nowNanos);
        }

        @Override
        public double gauge(int key, long nowNanos) {
            return (double) used(key, nowNanos);
        }

        @Override
        public long nextEdgeNanos(int key, long nowNanos) {
            return nowNanos < cells[2 * key] ? cells[2 * key] : Durations.NEVER;
        }

        @Override
        public Mechanism mechanism(int key, long nowNanos) {
            return new Mechanism.Counter(used(key, nowNanos), limit, leftNanos(key, nowNanos), lifeNanos, false);
        }

        @Override
        public void explain(int key, long nowNanos, long cost, Calculation working) {
            long used = used(key, nowNanos);
            if (used == 0) {
                working.add("Key", "not there");
            } else {
                working.addTime("The key is gone at", cells[2 * key]);
            }
            working.add("Counted, rejections too", used)
                    .addTotal((double) used, 1, "limit", limit, used < limit)
                    .lacking("the window is full");
        }
    }
}
