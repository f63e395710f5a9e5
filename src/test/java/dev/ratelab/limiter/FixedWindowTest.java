package dev.ratelab.limiter;

class FixedWindowTest extends LimiterContract {
    @Override
    Algorithm algorithm() {
        return new FixedWindow();
    }
}
