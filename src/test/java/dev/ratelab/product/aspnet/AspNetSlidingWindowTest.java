package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.KeyModel;
import dev.ratelab.limiter.LimiterContract;
import dev.ratelab.model.field.Spec;
import dev.ratelab.testing.Pick;

class AspNetSlidingWindowTest extends LimiterContract {
    @Override
    public Algorithm algorithm() {
        return new AspNetSlidingWindow();
    }

    @Override
    public String settings(Pick pick) {
        return "'permitLimit': %s, 'window': '%s', 'segmentsPerWindow': %d"
                .formatted(pick.amount(), HeartbeatModel.length(pick), pick.between(1, pick.between(5, 100)));
    }

    @Override
    public boolean remainingIsTheLargestCost() {
        return false;
    }

    @Override
    public KeyModel model(Spec<Algorithm> spec, long startEpochNanos) {
        return HeartbeatModel.window(
                spec.settings(),
                spec.settings().get(AspNetSlidingWindow.SEGMENTS).intValue());
    }
}
