package dev.ratelab.product.redis;

import static dev.ratelab.limiter.Shape.Counting.FIRST_REQUEST;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.MillisecondClock;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.model.Durations;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;

/**
 * {@code INCR}, with {@code EXPIRE} on the first request. Redis keeps a key through the millisecond of its deadline, so
 * the window includes both its ends, which a fixed window's does not.
 */
public final class RedisCounter extends RedisWindow {
    public RedisCounter() {
        super("redis-counter", "product.redis.limiter.counter", "product.redis.limiter.counterSummary", FIRST_REQUEST);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new Counter(shape(settings), context);
    }

    private static final class Counter extends FixedWindow.Counts {
        private final MillisecondClock clock;

        Counter(Shape.Window window, Context context) {
            super(window, context);
            clock = MillisecondClock.of(context);
            weighsCost = false;
            lengthNanos += Durations.MILLISECOND;
        }

        @Override
        protected long newEndNanos(long nowNanos) {
            return clock.roundDown(nowNanos) + lengthNanos;
        }

        @Override
        public long resetNanos(int key, long nowNanos, long full) {
            return used(key, nowNanos) == 0 ? 0 : nextEdgeNanos(key, nowNanos) - nowNanos;
        }

        @Override
        protected void explainEnd(long endNanos, Calculation calculation) {
            if (endNanos == Durations.NEVER) {
                calculation.add("limiter.step.key", Message.of("product.redis.limiter.keyMissing"));
            } else {
                calculation.addTime("product.redis.limiter.keyGone", endNanos);
            }
        }
    }
}
