package dev.ratelab.limiter.store;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Settings;
import java.util.function.LongUnaryOperator;

/**
 * A token bucket that stores its tokens and the time of its last request, by the clock of the node that handled it.
 * Read and then written, it forgets all but the last of the requests that overlap. Under skew, each step from a slow
 * clock to a fast one looks like time that has passed, and earns tokens.
 */
final class NonAtomicBucket extends NonAtomicLimiter {
    private final long capacity;
    private final double perNano;
    private final long writeNanos;
    private final LongUnaryOperator aheadNanos;

    NonAtomicBucket(Settings settings, Context context, long writeNanos, LongUnaryOperator aheadNanos) {
        super(context, 2);
        capacity = settings.get(TokenBucket.CAPACITY);
        perNano = settings.get(TokenBucket.REFILL).perNano();
        this.writeNanos = writeNanos;
        this.aheadNanos = aheadNanos;
    }

    private double tokens(int key, long nowNanos, long clockNanos) {
        // The time is stored plus one, which leaves 0 to mark a new key.
        long last = stored(key, nowNanos, 0);
        double left = Double.longBitsToDouble(stored(key, nowNanos, 1));
        double tokens = last == 0 ? (double) capacity : left + Math.max(0, clockNanos + 1 - last) * perNano;
        // Rounded to a billionth, so that ten tenths of a token make one.
        return Math.min((double) capacity, Math.rint(tokens * 1e9) / 1e9);
    }

    private long clockNanos(long nowNanos) {
        return nowNanos + aheadNanos.applyAsLong(turn);
    }

    @Override
    public long remaining(int key, long nowNanos) {
        return (long) tokens(key, nowNanos, clockNanos(nowNanos));
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        long clockNanos = clockNanos(nowNanos);
        send(
                key,
                nowNanos,
                writeNanos,
                clockNanos + 1,
                Double.doubleToRawLongBits(tokens(key, nowNanos, clockNanos) - cost));
        turn++;
        return writeNanos;
    }

    @Override
    public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
        // A script writes back the refilled bucket either way. A node that has only read has no need to.
        if (writeNanos == 0) {
            charge(key, nowNanos, 0);
        }
    }

    @Override
    public long shortfallNanos(int key, long nowNanos, long cost) {
        return cost > capacity ? Durations.NEVER : UNKNOWN;
    }

    @Override
    public long resetNanos(int key, long nowNanos, long full) {
        return (long) Math.ceil((capacity - gauge(key, nowNanos)) / perNano);
    }

    @Override
    public double gauge(int key, long nowNanos) {
        return tokens(key, nowNanos, nowNanos);
    }

    @Override
    public Mechanism mechanism(int key, long nowNanos) {
        return new Mechanism.Tokens(gauge(key, nowNanos), capacity, gauge(key, nowNanos) % 1);
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Calculation working) {
        if (writeNanos > 0) {
            explainUnseen(key, nowNanos, working);
        } else {
            working.addTime("This node's clock is ahead by", clockNanos(nowNanos) - nowNanos);
        }
        TokenBucket.explainTokens(tokens(key, nowNanos, clockNanos(nowNanos)), cost, working);
    }
}
