package dev.ratelab.product.redis;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Millis;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.StoreScript;
import dev.ratelab.limiter.window.SlidingLog;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.Map;
import java.util.Optional;

/**
 * A sorted set of timestamps that is trimmed, added to and counted. It is a sliding log in whole milliseconds that
 * counts rejections, so a client that keeps sending too fast stays locked out.
 */
public record RedisLog() implements RedisWindow {
    @Override
    public String type() {
        return "redis-log";
    }

    @Override
    public Message title() {
        return Message.of("product.redis.limiter.redisLogTitle");
    }

    @Override
    public Message summary() {
        return Message.of("product.redis.limiter.redisLogSummary");
    }

    @Override
    public Shape shape(Settings settings) {
        return new Shape.Window(
                settings.get(LIMIT), settings.get(WINDOW), Shape.Fit.MILLISECONDS, Shape.Counting.LOG, true);
    }

    @Override
    public Optional<StoreScript> storeScript(Settings settings) {
        return Optional.of(new StoreScript(
                "sliding_log",
                Map.of(
                        "limit",
                        settings.get(LIMIT),
                        "window",
                        settings.get(WINDOW) / 1000,
                        "count_rejected",
                        true,
                        "tick",
                        TICK_MICROS)));
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new SortedSet(settings.with(COUNT_REJECTED, true), context);
    }

    private static final class SortedSet extends SlidingLog.Log {
        private final Millis clock;

        SortedSet(Settings settings, Context context) {
            super(settings, context);
            clock = Millis.of(context);
        }

        @Override
        public long weight(long cost) {
            return 1;
        }

        @Override
        public long expiryNanos(long nowNanos) {
            return clock.nanosOf(clock.at(nowNanos)) + windowNanos;
        }

        @Override
        public long shortfallNanos(int key, long nowNanos, long cost) {
            return super.shortfallNanos(key, nowNanos, 1);
        }

        @Override
        public long resetNanos(int key, long nowNanos, long full) {
            return used(key, nowNanos) == 0 ? 0 : super.shortfallNanos(key, nowNanos, limit);
        }

        @Override
        public void explain(int key, long nowNanos, long cost, Calculation working) {
            super.explain(key, nowNanos, 1, working);
        }
    }
}
