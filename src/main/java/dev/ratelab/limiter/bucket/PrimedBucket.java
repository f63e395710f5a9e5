package dev.ratelab.limiter.bucket;

import dev.ratelab.model.Settings;

/**
 * A smooth bucket that starts with some other number of tokens than its capacity. As in Bucket4j, tokens above the
 * capacity stay until they are spent, and nothing refills meanwhile.
 */
final class PrimedBucket extends SmoothBucket {
    /** In a key's first cell, where no tick count can be: the second cell holds whole tokens. */
    private static final long HOLDING = -1;

    private final long initial;

    PrimedBucket(Settings settings, Context context) {
        super(settings, context);
        initial = TokenBucket.initial(settings);
    }

    /** The tokens of a key that is not refilling, because it is new or has a surplus; otherwise -1. */
    private long held(int key) {
        if (cells[2 * key] == HOLDING) {
            return cells[2 * key + 1];
        }
        return (cells[2 * key] | cells[2 * key + 1]) == 0 ? initial : -1;
    }

    @Override
    public boolean fits(int key, long nowNanos, long cost) {
        return held(key) < 0 ? super.fits(key, nowNanos, cost) : cost <= held(key);
    }

    @Override
    public long decide(int key, long nowNanos, long cost) {
        return held(key) < 0 ? super.decide(key, nowNanos, cost) : decideInSteps(key, nowNanos, cost);
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        if (held(key) < 0) {
            return super.charge(key, nowNanos, cost);
        }
        long left = held(key) - cost;
        cells[2 * key] = left >= capacity ? HOLDING : 0;
        cells[2 * key + 1] = left >= capacity ? left : 0;
        if (left < capacity) {
            add(key, nowNanos, capacity - left);
        }
        return 0;
    }

    @Override
    public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
        // The refill starts at the first request, whatever its outcome.
        charge(key, nowNanos, 0);
    }

    @Override
    public long remaining(int key, long nowNanos) {
        return held(key) < 0 ? super.remaining(key, nowNanos) : held(key);
    }

    @Override
    public long shortfallNanos(int key, long nowNanos, long cost) {
        return held(key) < 0 || cost > capacity
                ? super.shortfallNanos(key, nowNanos, cost)
                : nanosFor(cost - held(key));
    }

    @Override
    public double gauge(int key, long nowNanos) {
        return held(key) < 0 ? super.gauge(key, nowNanos) : (double) held(key);
    }
}
