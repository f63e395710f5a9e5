package dev.ratelab.product.redis;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.MillisecondClock;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.StoreScript;
import dev.ratelab.limiter.window.LogLimiter;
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
    public Shape.Window shape(Settings settings) {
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
        return new SortedSet(shape(settings), context);
    }

    private static final class SortedSet extends LogLimiter {
        private final MillisecondClock clock;

        SortedSet(Shape.Window window, Context context) {
            super(window, context);
            clock = MillisecondClock.of(context);
        }

        @Override
        protected long weight(long cost) {
            return 1;
        }

        @Override
        protected long expiryNanos(int key, long nowNanos) {
            return clock.roundDown(nowNanos) + window.lengthNanos();
        }
    }
}
