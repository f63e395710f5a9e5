package dev.ratelab.limiter.store;

import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.concurrency.Concurrency;

/** Permits counted in a store with INCR and DECR. A node that crashes during a request never returns its permits. */
final class LeakingPermits extends Concurrency.Permits {
    /** The cell that counts the permits which have leaked. */
    private static final int LEAKED = CELLS;

    private final StoreNodes nodes;

    /** How many responses have finished. That number picks whether the next one's node crashes. */
    private long finished;

    LeakingPermits(Shape.Concurrency shape, Context context, StoreNodes nodes) {
        super(shape, context, CELLS + 1);
        this.nodes = nodes;
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        return super.charge(key, nowNanos, cost) + nodes.latencyNanos();
    }

    @Override
    public void release(int key, long cost) {
        if (nodes.crashes(finished++)) {
            cells[width * key + LEAKED] += cost;
        } else {
            super.release(key, cost);
        }
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Calculation calculation) {
        calculation.add("limiter.step.leftByCrashes", cells[width * key + LEAKED]);
        super.explain(key, nowNanos, cost, calculation);
        calculation.delayedBecause("limiter.reason.waitsForStore");
    }

    @Override
    protected void copyState(ArrayLimiter other) {
        super.copyState(other);
        finished = ((LeakingPermits) other).finished;
    }
}
