package dev.ratelab.product.redis;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.MillisecondClock;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.Spent;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;
import java.util.Map;
import java.util.Optional;

/**
 * The usual Lua token bucket, in floats and whole milliseconds. Its key expires and a missing key is a full bucket, so
 * where a refill takes longer than the expiry, pausing beats the rate.
 */
public final class RedisTokenBucket extends Algorithm {
    public static final Param<Double> REFILL_PER_SECOND =
            Param.required("refillPerSecond", PER_SECOND, "1", "product.redis.limiter.refillPerSecond");
    public static final Param<Long> TTL =
            Param.withDefault("ttl", Kinds.POSITIVE_DURATION, Durations.MINUTE, "product.redis.limiter.ttl");
    private static final Param<?>[] PARAMS = {TokenBucket.CAPACITY, REFILL_PER_SECOND, TTL};

    public RedisTokenBucket() {
        super("redis-token-bucket", "product.redis.limiter.bucket", "product.redis.limiter.bucketSummary", PARAMS);
        caveat = Message.of("product.redis.limiter.bucketCaveat");
    }

    @Override
    public void check(Settings settings) {
        RedisWindow.checkWholeMillis(settings, TTL);
    }

    @Override
    public Shape shape(Settings settings) {
        Rate rate = perSecond(settings.get(REFILL_PER_SECOND));
        return new Shape.Bucket(settings.get(TokenBucket.CAPACITY), rate, Shape.Fit.ROUGH, false);
    }

    @Override
    public Optional<StoreScript> storeScript(Settings settings) {
        long limit = settings.get(TokenBucket.CAPACITY);
        long ttlMillis = settings.get(TTL) / Durations.MILLISECOND;
        Map<String, Object> arguments =
                Map.of("limit", limit, "per_second", settings.get(REFILL_PER_SECOND), "ttl_ms", ttlMillis);
        return Optional.of(new StoreScript("float_bucket", arguments));
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new Script(shape(settings), settings, context);
    }

    /** Per key: the millisecond of the last request that passed, or 0, and the tokens that it left, as a double. */
    private static final class Script extends ArrayLimiter {

        private final double perSecond;
        private final long ttlMillis;
        private final MillisecondClock clock;

        Script(Shape shape, Settings settings, Context context) {
            super(shape, context, 2);
            perSecond = settings.get(REFILL_PER_SECOND);
            ttlMillis = settings.get(TTL) / Durations.MILLISECOND;
            clock = MillisecondClock.of(context);
        }

        private boolean missing(int key, long nowMillis) {
            return cells[2 * key] == 0 || nowMillis - cells[2 * key] > ttlMillis;
        }

        private double stored(int key) {
            return Double.longBitsToDouble(cells[2 * key + 1]);
        }

        private double tokens(int key, long nowMillis) {
            double refilled = stored(key) + (nowMillis - cells[2 * key]) / 1000.0 * perSecond;
            return missing(key, nowMillis) || refilled > capacity ? (double) capacity : refilled;
        }

        @Override
        public long remaining(int key, long nowNanos) {
            return Math.max(0, (long) gauge(key, nowNanos));
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            store(key, nowNanos, gauge(key, nowNanos) - cost);
            return 0;
        }

        private void store(int key, long nowNanos, double tokens) {
            cells[2 * key] = clock.millisAt(nowNanos);
            cells[2 * key + 1] = Double.doubleToRawLongBits(tokens);
        }

        @Override
        protected long shortfallNanos(int key, long nowNanos, long cost) {
            if (cost > capacity) {
                return Durations.NEVER;
            }
            // Solving for the time would round differently from the script, so this searches for it.
            long lacking = clock.millisAt(nowNanos);
            long enough = cells[2 * key] + ttlMillis + 1;
            while (enough - lacking > 1) {
                long middle = (lacking + enough) >>> 1;
                if (tokens(key, middle) >= cost) {
                    enough = middle;
                } else {
                    lacking = middle;
                }
            }
            return clock.nanosOf(enough) - nowNanos;
        }

        @Override
        protected boolean canCopy(ArrayLimiter previous) {
            Script old = (Script) previous;
            return old.capacity == capacity && old.perSecond == perSecond && old.ttlMillis == ttlMillis;
        }

        @Override
        protected Spent spent(int key, long nowNanos) {
            return Spent.missing((double) capacity, gauge(key, nowNanos));
        }

        @Override
        protected void carry(int key, long nowNanos, Spent spent) {
            store(key, nowNanos, spent.tokensLeftOf((double) capacity));
        }

        @Override
        public double gauge(int key, long nowNanos) {
            return tokens(key, clock.millisAt(nowNanos));
        }

        @Override
        public void explain(int key, long nowNanos, long cost, Calculation calculation) {
            long nowMillis = clock.millisAt(nowNanos);
            double tokens = tokens(key, nowMillis);
            if (missing(key, nowMillis)) {
                String state =
                        cells[2 * key] == 0 ? "product.redis.limiter.newSoFull" : "product.redis.limiter.expiredSoFull";
                calculation.add("limiter.step.key", Message.of(state));
            } else {
                String refill =
                        Numbers.grouped(nowMillis - cells[2 * key]) + " ms × " + Numbers.rounded(perSecond, 6) + "/s";
                String step = tokens == capacity ? "limiter.step.plusToFull" : "limiter.step.plus";
                calculation.add("product.redis.limiter.storedByLast", stored(key));
                calculation.add(step, tokens - stored(key), refill);
            }
            calculation.addTokens(tokens, cost);
        }
    }
}
