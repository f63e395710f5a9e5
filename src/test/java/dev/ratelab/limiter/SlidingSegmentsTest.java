package dev.ratelab.limiter;

class SlidingSegmentsTest extends LimiterContract {
    @Override
    Algorithm algorithm() {
        return new SlidingSegments();
    }
}
