package dev.ratelab.limiter.bucket;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.LimiterContract;

class GcraTest extends LimiterContract {
    @Override
    public Algorithm algorithm() {
        return new Gcra();
    }
}
