package dev.ratelab.product.redis;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.MillisecondClock;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.window.SlidingLog;
import dev.ratelab.model.field.Settings;

/**
 * A sorted set of timestamps that is trimmed, added to and counted. It is a sliding log in whole milliseconds that
 * counts rejections, so a client that keeps sending too fast stays locked out.
 */
public final class RedisLog extends RedisWindow {
    public RedisLog() {
        super("redis-log", "product.redis.limiter.logTitle", "product.redis.limiter.logSummary", Shape.Counting.LOG);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new SortedSet(shape(settings), context);
    }

    private static final class SortedSet extends SlidingLog.Log {
        private final MillisecondClock clock;

        SortedSet(Shape.Window window, Context context) {
            super(window, context);
            clock = MillisecondClock.of(context);
            weighsCost = false;
        }

        @Override
        protected long expiryNanos(int key, long nowNanos) {
            return clock.roundDown(nowNanos) + window.lengthNanos();
        }
    }
}
