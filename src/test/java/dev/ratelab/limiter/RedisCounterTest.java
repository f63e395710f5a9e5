package dev.ratelab.limiter;

import dev.ratelab.model.Spec;
import dev.ratelab.testing.Pick;

class RedisCounterTest extends LimiterContract {
    @Override
    Algorithm algorithm() {
        return new RedisCounter();
    }

    @Override
    String settings(Pick pick) {
        return TextbookSettings.of("sliding-counter", pick);
    }

    @Override
    boolean remainingIsTheLargestCost() {
        return false;
    }

    @Override
    KeyModel model(Spec<Algorithm> spec, long startEpochNanos) {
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
