package dev.ratelab.limiter;

class TokenBucketTest extends LimiterContract {
    @Override
    Algorithm algorithm() {
        return new TokenBucket();
    }
}
