package dev.ratelab.limiter.concurrency;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.LimiterContract;

class ConcurrencyTest extends LimiterContract {
    @Override
    public Algorithm algorithm() {
        return new Concurrency();
    }
}
