package dev.ratelab.limiter.store;

import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.Spent;
import dev.ratelab.model.Durations;

/**
 * A token bucket that stores the time of its last request, by the clock of the node that handled it, and its tokens. If
 * a node reads it and then writes it, it forgets all but the last of the requests that overlap. If the clocks differ,
 * each step from a slow clock to a fast one looks like time that has passed, and earns tokens.
 */
final class NonAtomicBucket extends NonAtomicLimiter {

    private final double perNano;

    /** How long a write takes to land. It is 0 for nodes whose clocks differ, since they use an atomic script. */
    private final long writeNanos;

    NonAtomicBucket(Shape.Bucket shape, Context context, StoreNodes nodes) {
        super(shape, context, 2, nodes);
        perNano = shape.rate().perNano();
        writeNanos = nodes.skewNanos() > 0 ? 0 : nodes.latencyNanos();
    }

    private double tokens(int key, long readNanos, long clockNanos) {
        // The time is stored plus one, which leaves 0 to mark a new key.
        long last = stored(key, readNanos, 0);
        double left = Double.longBitsToDouble(stored(key, readNanos, 1));
        double tokens = last == 0 ? (double) capacity : left + Math.max(0, clockNanos + 1 - last) * perNano;
        // Rounded to a billionth, so that ten tenths of a token make one.
        return Math.min((double) capacity, Math.rint(tokens * 1e9) / 1e9);
    }

    /** What the next request's node takes the time to be. */
    private long clockNanos(long nowNanos) {
        return nowNanos + nodes.clockAheadNanos(handled);
    }

    private double tokensFound(int key, long nowNanos) {
        return tokens(key, nowNanos, clockNanos(nowNanos));
    }

    @Override
    public long remaining(int key, long nowNanos) {
        return Math.max(0, (long) tokensFound(key, nowNanos));
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        double left = tokensFound(key, nowNanos) - cost;
        send(key, nowNanos, writeNanos, clockNanos(nowNanos) + 1, Double.doubleToRawLongBits(left));
        handled++;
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
    protected long shortfallNanos(int key, long nowNanos, long cost) {
        return cost > capacity ? Durations.NEVER : UNKNOWN;
    }

    @Override
    public long resetNanos(int key, long nowNanos, long full) {
        return (long) Math.ceil((capacity - gauge(key, nowNanos)) / perNano);
    }

    @Override
    protected boolean canCopy(ArrayLimiter previous) {
        return super.canCopy(previous) && previous.shape().equals(shape());
    }

    /** The last write counts even if it is still on its way. */
    @Override
    protected Spent spent(int key, long nowNanos) {
        double afterWrites = tokens(key, Durations.NEVER, clockNanos(nowNanos));
        return Spent.missing((double) capacity, Math.min(afterWrites, tokensFound(key, nowNanos)));
    }

    @Override
    protected void carry(int key, long nowNanos, Spent spent) {
        cells[2 * key] = clockNanos(nowNanos) + 1;
        cells[2 * key + 1] = Double.doubleToRawLongBits(spent.tokensLeftOf((double) capacity));
    }

    @Override
    public double gauge(int key, long nowNanos) {
        return tokens(key, nowNanos, nowNanos);
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Calculation calculation) {
        if (writeNanos > 0) {
            explainWritesOnTheirWay(key, nowNanos, calculation);
        } else {
            explainClock(calculation);
        }
        calculation.addTokens(tokensFound(key, nowNanos), cost);
    }
}
