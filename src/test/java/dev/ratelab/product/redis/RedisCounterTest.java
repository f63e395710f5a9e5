package dev.ratelab.product.redis;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.KeyModel;
import dev.ratelab.limiter.LimiterContract;
import dev.ratelab.limiter.TextbookSettings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.testing.Pick;

class RedisCounterTest extends LimiterContract {
    @Override
    public Algorithm algorithm() {
        return new RedisCounter();
    }

    @Override
    public String settings(Pick pick) {
        return TextbookSettings.of("sliding-counter", pick);
    }

    @Override
    public boolean remainingIsTheLargestCost() {
        return false;
    }

    @Override
    public KeyModel model(Spec<Algorithm> spec, long startEpochNanos) {
        return new KeyModel() {
            private long count;
            private long deadline;

            @Override
            public boolean hasRoom(long nowNanos, long cost) {
                long now = (startEpochNanos + nowNanos) / 1_000_000;
                count = now > deadline ? 1 : count + 1;
                deadline = count == 1 ? now + spec.settings().get(Algorithm.WINDOW) / 1_000_000 : deadline;
                return count <= spec.settings().get(Algorithm.LIMIT);
            }

            @Override
            public long charge(long nowNanos, long cost) {
                return 0;
            }
        };
    }
}
