package dev.ratelab.limiter;

class SlidingCounterTest extends LimiterContract {
    @Override
    Algorithm algorithm() {
        return new SlidingCounter();
    }
}
