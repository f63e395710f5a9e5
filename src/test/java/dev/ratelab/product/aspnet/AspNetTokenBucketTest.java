package dev.ratelab.product.aspnet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.KeyModel;
import dev.ratelab.limiter.LimiterContract;
import dev.ratelab.model.field.Spec;
import dev.ratelab.testing.Pick;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class AspNetTokenBucketTest extends LimiterContract {
    @Override
    public Algorithm algorithm() {
        return new AspNetTokenBucket();
    }

    @Override
    public String settings(Pick pick) {
        return "'tokenLimit': %s, 'tokensPerPeriod': %s, 'replenishmentPeriod': '%s'"
                .formatted(pick.amount(), pick.amount(), HeartbeatModel.length(pick));
    }

    @Override
    public boolean remainingIsTheLargestCost() {
        return false;
    }

    @Override
    public KeyModel model(Spec<Algorithm> spec, long startEpochNanos) {
        return HeartbeatModel.bucket(spec.settings());
    }

    @Test
    void leapingRoundsAsALoopDoes() {
        SplittableRandom random = new SplittableRandom(7);
        for (int trial = 0; trial < 2000; trial++) {
            // A step with few bits lands exactly between two doubles, which is the hard case.
            double step = trial % 2 == 0
                    ? Math.pow(10, -random.nextDouble(0, 6))
                    : Math.scalb(1 + Math.scalb(1.0, -random.nextInt(36, 52)), -random.nextInt(12));
            double start = random.nextBoolean() ? 0 : random.nextDouble(0, 50);
            double target = random.nextInt(1, 200);
            int most = random.nextInt(50_000);
            double sum = start;
            int steps = 0;
            for (; steps < most && sum < target; steps++) {
                sum += step;
            }
            RepeatedSum leaping = new RepeatedSum(step);
            assertThat(leaping.add(start, most, target)).isEqualTo(steps);
            assertThat(leaping.sum()).isEqualTo(sum);
        }
    }
}
