package dev.ratelab.product.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.KeyModel;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.LimiterContract;
import dev.ratelab.limiter.TextbookSettings;
import dev.ratelab.model.Durations;
import dev.ratelab.model.field.Spec;
import dev.ratelab.testing.Pick;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RedisLogTest extends LimiterContract {
    @Override
    public Algorithm algorithm() {
        return new RedisLog();
    }

    @Override
    public String settings(Pick pick) {
        return TextbookSettings.of("sliding-counter", pick);
    }

    @Override
    public boolean remainingIsTheLargestCost() {
        return false;
    }

    @Test
    void expiredEntriesDoNotCountAsState() {
        Limiter limiter = algorithm().create(algorithm().starter(), new Limiter.Context(1, 0));
        for (long second = 0; second < 1000; second += 2) {
            limiter.decide(0, second * Durations.SECOND, 1);
        }
        assertThat(limiter.view().stateBytes(0)).as("five in each 10 s").isEqualTo(5 * Long.BYTES);
    }

    @Override
    public KeyModel model(Spec<Algorithm> spec, long startEpochNanos) {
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
