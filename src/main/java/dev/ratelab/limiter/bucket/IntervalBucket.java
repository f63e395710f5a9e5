package dev.ratelab.limiter.bucket;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import java.math.BigInteger;

/**
 * A token bucket whose refills come in batches. Per key: the next refill, or 0 before the first request, and the tokens
 * in parts small enough that a batch such as 0.5 is whole.
 */
final class IntervalBucket extends Limiter {
    private final long partsPerToken;
    private final long capacityParts;
    private final long initialParts;
    private final long batchParts;
    private final long periodNanos;

    /** Negative where each key has a grid of its own. */
    private final long firstRefillNanos;

    IntervalBucket(Settings settings, Context context) {
        super(context, 2, false);
        Rate refill = settings.get(TokenBucket.REFILL);
        partsPerToken = BigInteger.TEN.pow(refill.count().scale()).longValueExact();
        capacityParts = settings.get(TokenBucket.CAPACITY) * partsPerToken;
        initialParts = TokenBucket.initial(settings) * partsPerToken;
        batchParts = refill.count().unscaledValue().longValueExact();
        periodNanos = refill.periodNanos();
        firstRefillNanos = settings.find(TokenBucket.FIRST_REFILL).orElse(-1L);
    }

    /** The first refill after now, taking a new key to begin now. */
    private long nextRefillNanos(int key, long nowNanos) {
        long due = cells[2 * key] != 0 ? cells[2 * key] : firstRefillNanos >= 0 ? firstRefillNanos : nowNanos;
        return due + batchesSince(due, nowNanos) * periodNanos;
    }

    private long batchesSince(long dueNanos, long nowNanos) {
        return nowNanos < dueNanos ? 0 : (nowNanos - dueNanos) / periodNanos + 1;
    }

    private long parts(int key, long nowNanos) {
        if (cells[2 * key] == 0) {
            return initialParts;
        }
        long stored = cells[2 * key + 1];
        long batches = batchesSince(cells[2 * key], nowNanos);
        if (batches == 0 || stored >= capacityParts) {
            return stored;
        }
        return stored + Math.min(capacityParts - stored, ExactMath.mulDiv(batches, batchParts, 1));
    }

    @Override
    public long remaining(int key, long nowNanos) {
        return parts(key, nowNanos) / partsPerToken;
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        cells[2 * key + 1] = parts(key, nowNanos) - cost * partsPerToken;
        cells[2 * key] = nextRefillNanos(key, nowNanos);
        return 0;
    }

    @Override
    public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
        // The grid starts at the first request, whatever its outcome.
        charge(key, nowNanos, 0);
    }

    @Override
    public long shortfallNanos(int key, long nowNanos, long cost) {
        if (cost * partsPerToken > capacityParts) {
            return Durations.NEVER;
        }
        long batches = ExactMath.mulDivUp(cost * partsPerToken - parts(key, nowNanos), 1, batchParts);
        return ExactMath.plus(nextRefillNanos(key, nowNanos) - nowNanos, ExactMath.mulDiv(batches - 1, periodNanos, 1));
    }

    @Override
    public double gauge(int key, long nowNanos) {
        return (double) parts(key, nowNanos) / partsPerToken;
    }

    @Override
    public long nextEdgeNanos(int key, long nowNanos) {
        return cells[2 * key] == 0 && firstRefillNanos < 0 ? Durations.NEVER : nextRefillNanos(key, nowNanos);
    }

    @Override
    public Mechanism mechanism(int key, long nowNanos) {
        double near = 1 - (double) (nextRefillNanos(key, nowNanos) - nowNanos) / periodNanos;
        return new Mechanism.Tokens(gauge(key, nowNanos), capacityParts / partsPerToken, Math.max(0, near));
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Calculation working) {
        double tokens = gauge(key, nowNanos);
        working.addTime("Next refill at", nextRefillNanos(key, nowNanos));
        working.previousNanos()
                .ifPresent(last -> working.add("Tokens after the last request", gauge(key, last))
                        .add(
                                "+ " + Words.count(batchesSince(cells[2 * key], nowNanos), "refill") + " since",
                                tokens - gauge(key, last)));
        TokenBucket.explainTokens(tokens, cost, working);
    }
}
