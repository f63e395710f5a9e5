package dev.ratelab.limiter.window;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.LimiterContract;

class SlidingLogTest extends LimiterContract {
    @Override
    public Algorithm algorithm() {
        return new SlidingLog();
    }
}
