package dev.ratelab.limiter;

class LeakyBucketTest extends LimiterContract {
    @Override
    Algorithm algorithm() {
        return new LeakyBucket();
    }
}
