package dev.ratelab.product.guava;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.KeyModel;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.LimiterContract;
import dev.ratelab.model.Durations;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.testing.Pick;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GuavaTest extends LimiterContract {
    @Override
    public Algorithm algorithm() {
        return new Guava();
    }

    @Override
    public String settings(Pick pick) {
        return "'permitsPerSecond': "
                + (pick.extreme() ? pick.oneOf("0.000001", "1000000") : pick.oneOf("0.4", "2.3333333333333335", "7"))
                + pick.maybe("warmupPeriod", pick.duration());
    }

    @Override
    public boolean remainingIsTheLargestCost() {
        return false;
    }

    @Override
    public KeyModel model(Spec<Algorithm> spec, long startEpochNanos) {
        double rate = spec.settings().get(Guava.PERMITS_PER_SECOND);
        long warmup = spec.settings().find(Guava.WARMUP_PERIOD).orElse(0L) / 1000;
        double gap = 1e6 / rate;
        double knee = 0.5 * warmup / gap;
        double top = warmup == 0 ? rate : knee + 2.0 * warmup / (gap + 3 * gap);
        return new KeyModel() {
            private long createdNanos = -1;
            private long free;
            private double bank = warmup == 0 ? 0 : top;

            @Override
            public boolean hasRoom(long nowNanos, long cost) {
                createdNanos = createdNanos < 0 ? nowNanos : createdNanos;
                return (nowNanos - createdNanos) / 1000 >= free;
            }

            @Override
            public long charge(long nowNanos, long cost) {
                long now = (nowNanos - createdNanos) / 1000;
                bank = Math.min(top, bank + (now - free) / (warmup == 0 ? gap : warmup / top));
                double take = Math.min((double) cost, bank);
                free = now + (long) Math.min(1e18, (cost - take) * gap) + (warmup == 0 ? 0 : price(take));
                bank -= take;
                return 0;
            }

            private long price(double take) {
                double slope = (3 * gap - gap) / (top - knee);
                double above = Math.max(0, bank - knee);
                double dear = Math.min(above, take);
                return (long) (dear * ((gap + above * slope) + (gap + (above - dear) * slope)) / 2)
                        + (long) (gap * (take - dear));
            }
        };
    }

    private static Limiter fiveASecond() {
        return new Guava().create(Settings.NONE.with(Guava.PERMITS_PER_SECOND, 5.0), new Limiter.Context(1, 0));
    }

    @Test
    void theNextCallerPays() {
        Limiter limiter = fiveASecond();
        assertThat(limiter.decide(0, 0, 5000)).isZero();
        assertThat(limiter.waitNanos(0, 0, 1)).isEqualTo(1000 * Durations.SECOND);
    }

    @Test
    void hasNoBurstWhenNewAndOneMoreThanTheRateAfterARest() {
        Limiter limiter = fiveASecond();
        assertThat(limiter.remaining(0, 0)).isEqualTo(1);
        limiter.decide(0, 0, 1);
        assertThat(limiter.remaining(0, Durations.MINUTE)).isEqualTo(6);
        assertThat(IntStream.range(0, 10).filter(i -> limiter.decide(0, Durations.MINUTE, 1) == 0))
                .hasSize(6);
    }
}
