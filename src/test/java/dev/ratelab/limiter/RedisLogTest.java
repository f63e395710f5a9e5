package dev.ratelab.limiter;

import dev.ratelab.model.Spec;
import dev.ratelab.testing.Pick;
import java.util.ArrayList;
import java.util.List;

class RedisLogTest extends LimiterContract {
    @Override
    Algorithm algorithm() {
        return new RedisLog();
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
        List<Long> scores = new ArrayList<>();
        return new KeyModel() {
            @Override
            public boolean hasRoom(long nowNanos, long cost) {
                long now = (startEpochNanos + nowNanos) / 1_000_000;
                scores.removeIf(score -> score <= now - spec.settings().get(Algorithm.WINDOW) / 1_000_000);
                scores.add(now);
                return scores.size() <= spec.settings().get(Algorithm.LIMIT);
            }

            @Override
            public long charge(long nowNanos, long cost) {
                return 0;
            }
        };
    }
}
