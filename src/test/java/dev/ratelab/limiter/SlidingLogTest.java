package dev.ratelab.limiter;

class SlidingLogTest extends LimiterContract {
    @Override
    Algorithm algorithm() {
        return new SlidingLog();
    }
}
