package dev.ratelab.product.redis;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.KeyModel;
import dev.ratelab.limiter.LimiterContract;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.testing.Pick;

class RedisTokenBucketTest extends LimiterContract {
    @Override
    public Algorithm algorithm() {
        return new RedisTokenBucket();
    }

    @Override
    public String settings(Pick pick) {
        return "'capacity': %s, 'refillPerSecond': %s"
                        .formatted(
                                pick.amount(),
                                pick.extreme() ? pick.oneOf("0.000001", "1000000") : pick.oneOf("0.1", "0.7", "3"))
                + pick.maybe("ttl", pick.duration());
    }

    @Override
    public KeyModel model(Spec<Algorithm> spec, long startEpochNanos) {
        Settings settings = spec.settings();
        double capacity = settings.get(TokenBucket.CAPACITY).doubleValue();
        return new KeyModel() {
            private double stored;
            private double tokens;
            private long last;

            @Override
            public boolean hasRoom(long nowNanos, long cost) {
                long now = (startEpochNanos + nowNanos) / 1_000_000;
                tokens = now > last + settings.get(RedisTokenBucket.TTL) / 1_000_000
                        ? capacity
                        : Math.min(
                                capacity,
                                stored + (now - last) / 1000.0 * settings.get(RedisTokenBucket.REFILL_PER_SECOND));
                return tokens >= cost;
            }

            @Override
            public long charge(long nowNanos, long cost) {
                stored = tokens - cost;
                last = (startEpochNanos + nowNanos) / 1_000_000;
                return 0;
            }
        };
    }
}
