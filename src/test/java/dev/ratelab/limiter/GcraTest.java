package dev.ratelab.limiter;

class GcraTest extends LimiterContract {
    @Override
    Algorithm algorithm() {
        return new Gcra();
    }
}
