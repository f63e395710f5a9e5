package dev.ratelab.limiter;

class ConcurrencyTest extends LimiterContract {
    @Override
    Algorithm algorithm() {
        return new Concurrency();
    }
}
