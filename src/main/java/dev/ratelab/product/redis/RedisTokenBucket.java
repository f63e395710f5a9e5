package dev.ratelab.product.redis;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.Millis;
import dev.ratelab.limiter.ProductAlgorithm;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.StoreScript;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Param;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The usual Lua token bucket, in floats and whole milliseconds. Its key expires and a missing key is a full bucket, so
 * where a refill takes longer than the expiry, pausing beats the rate.
 */
public record RedisTokenBucket() implements ProductAlgorithm {
    public static final Param<Double> REFILL_PER_SECOND = Param.required(
            "refillPerSecond",
            PER_SECOND,
            "1",
            Message.of("product.redis.limiter.redisTokenBucketRefillPerSecondHelp"));
    public static final Param<Long> TTL = Param.withDefault(
            "ttl", Kinds.LENGTH, Durations.MINUTE, Message.of("product.redis.limiter.redisTokenBucketTtlHelp"));

    @Override
    public String type() {
        return "redis-token-bucket";
    }

    @Override
    public Message title() {
        return Message.of("product.redis.limiter.redisTokenBucketTitle");
    }

    @Override
    public Message summary() {
        return Message.of("product.redis.limiter.redisTokenBucketSummary");
    }

    @Override
    public Message caveat() {
        return Message.of("product.redis.limiter.redisTokenBucketCaveat");
    }

    @Override
    public List<Param<?>> params() {
        return List.of(TokenBucket.CAPACITY, REFILL_PER_SECOND, TTL);
    }

    @Override
    public void check(Settings settings) {
        Millis.checkWhole(settings, TTL);
    }

    @Override
    public Shape shape(Settings settings) {
        Rate rate = Algorithm.perSecond(settings.get(REFILL_PER_SECOND));
        return new Shape.Bucket(settings.get(TokenBucket.CAPACITY), rate, Shape.Fit.ROUGH, false);
    }

    @Override
    public Optional<StoreScript> storeScript(Settings settings) {
        return Optional.of(new StoreScript(
                "float_bucket",
                Map.of(
                        "limit",
                        settings.get(TokenBucket.CAPACITY),
                        "per_second",
                        settings.get(REFILL_PER_SECOND),
                        "ttl_ms",
                        settings.get(TTL) / Durations.MILLISECOND)));
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new Script(settings, context);
    }

    /** Per key: the millisecond of the last request that passed, or 0, and the tokens that it left, as a double. */
    private static final class Script extends Limiter {
        private final long capacity;
        private final double perSecond;
        private final long ttlMillis;
        private final Millis clock;

        Script(Settings settings, Context context) {
            super(context, 2, false);
            capacity = settings.get(TokenBucket.CAPACITY);
            perSecond = settings.get(REFILL_PER_SECOND);
            ttlMillis = settings.get(TTL) / Durations.MILLISECOND;
            clock = Millis.of(context);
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
            return (long) gauge(key, nowNanos);
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            cells[2 * key + 1] = Double.doubleToRawLongBits(gauge(key, nowNanos) - cost);
            cells[2 * key] = clock.at(nowNanos);
            return 0;
        }

        @Override
        public long shortfallNanos(int key, long nowNanos, long cost) {
            if (cost > capacity) {
                return Durations.NEVER;
            }
            // Solving for the time would round differently from the script, so this searches for it.
            long lacking = clock.at(nowNanos);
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
        public double gauge(int key, long nowNanos) {
            return tokens(key, clock.at(nowNanos));
        }

        @Override
        public Mechanism mechanism(int key, long nowNanos) {
            double tokens = gauge(key, nowNanos);
            return new Mechanism.Tokens(tokens, capacity, tokens % 1);
        }

        @Override
        public void explain(int key, long nowNanos, long cost, Calculation working) {
            long nowMillis = clock.at(nowNanos);
            double tokens = tokens(key, nowMillis);
            if (missing(key, nowMillis)) {
                working.add("Key", cells[2 * key] == 0 ? "not there, so full" : "expired, so full");
            } else {
                working.add("Stored by the last that passed", stored(key))
                        .add(
                                "+ " + Numbers.grouped(nowMillis - cells[2 * key]) + " ms × "
                                        + Numbers.rounded(perSecond, 6) + "/s"
                                        + (tokens == capacity ? ", to full" : ""),
                                tokens - stored(key));
            }
            TokenBucket.explainTokens(tokens, cost, working);
        }
    }
}
