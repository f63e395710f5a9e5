package dev.ratelab.limiter.bucket;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Shape;
import dev.ratelab.text.Message;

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
            String refill = drainSince(last, nowNanos);
            Message step = tokens >= capacity
                    ? Message.of("limiter.step.plusToFull", refill)
                    : Message.verbatim("+ " + refill);
            calculation.addRefill(gauge(key, last), step, tokens);
        });
        calculation.addTokens(tokens, cost);
    }
}
