package dev.ratelab.limiter;

import dev.ratelab.model.Spec;
import dev.ratelab.testing.Pick;

class AspNetSlidingWindowTest extends LimiterContract {
    @Override
    Algorithm algorithm() {
        return new AspNetSlidingWindow();
    }

    @Override
    String settings(Pick pick) {
        return "'permitLimit': %s, 'window': '%s', 'segmentsPerWindow': %d"
                .formatted(pick.amount(), HeartbeatModel.length(pick), pick.between(1, pick.between(5, 100)));
    }

    @Override
    boolean remainingIsTheLargestCost() {
        return false;
    }

    @Override
    KeyModel model(Spec<Algorithm> spec, long startEpochNanos) {
        return HeartbeatModel.window(
                spec.settings(),
                spec.settings().get(AspNetSlidingWindow.SEGMENTS).intValue());
    }
}
