package dev.ratelab.limiter.bucket;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.model.Settings;

/** A token bucket that starts full and refills continuously. Its backlog is the tokens that are missing. */
class SmoothBucket extends Backlog {
    SmoothBucket(Settings settings, Context context) {
        super(settings.get(TokenBucket.CAPACITY), settings.get(TokenBucket.REFILL), context);
    }

    @Override
    public double gauge(int key, long nowNanos) {
        return capacity - level(key, nowNanos);
    }

    @Override
    public final Mechanism mechanism(int key, long nowNanos) {
        double tokens = gauge(key, nowNanos);
        return new Mechanism.Tokens(tokens, capacity, tokens % 1);
    }

    @Override
    public final void explain(int key, long nowNanos, long cost, Calculation working) {
        double tokens = gauge(key, nowNanos);
        working.previousNanos()
                .ifPresent(last -> working.add("Tokens after the last request", gauge(key, last))
                        .add(
                                "+ " + drainSince(last, nowNanos) + (tokens >= capacity ? ", to full" : ""),
                                tokens - gauge(key, last)));
        TokenBucket.explainTokens(tokens, cost, working);
    }
}
