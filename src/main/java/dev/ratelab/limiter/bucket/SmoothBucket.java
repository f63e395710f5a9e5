package dev.ratelab.limiter.bucket;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Shape;

/** A token bucket that starts full and refills continuously. Its backlog is the tokens that are missing. */
class SmoothBucket extends Backlog {
    SmoothBucket(Shape.Bucket shape, Context context) {
        super(shape, context);
    }

    @Override
    public double gauge(int key, long nowNanos) {
        return capacity - level(key, nowNanos);
    }

    @Override
    public final void explain(int key, long nowNanos, long cost, Calculation calculation) {
        double tokens = gauge(key, nowNanos);
        lastRequestNanos(calculation).ifPresent(last -> {
            String step = tokens >= capacity ? "limiter.step.plusToFull" : "limiter.step.plus";
            calculation.addRefill(gauge(key, last), tokens, step, drainSince(last, nowNanos));
        });
        calculation.addTokens(tokens, cost);
    }
}
