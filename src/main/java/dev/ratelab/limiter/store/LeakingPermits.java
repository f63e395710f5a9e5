package dev.ratelab.limiter.store;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Permits;
import dev.ratelab.model.Settings;
import java.util.function.LongPredicate;

/** Permits counted in a store with INCR and DECR. A node that crashes with a request in progress never returns its permit. */
final class LeakingPermits extends Permits {
    private final long latencyNanos;
    private final LongPredicate crashes;
    private long turn;

    LeakingPermits(Settings settings, Context context, long latencyNanos, LongPredicate crashes) {
        super(settings, context);
        this.latencyNanos = latencyNanos;
        this.crashes = crashes;
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        // The second cell holds one more than the permits that have leaked.
        long mark = Math.max(1, cells[2 * key + 1]);
        super.charge(key, nowNanos, cost);
        cells[2 * key + 1] = mark;
        return latencyNanos;
    }

    @Override
    public void release(int key, long cost) {
        if (crashes.test(turn++)) {
            cells[2 * key + 1] += cost;
        } else {
            super.release(key, cost);
        }
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Calculation working) {
        working.add("Left behind by crashes", Math.max(0, cells[2 * key + 1] - 1));
        super.explain(key, nowNanos, cost, working);
        working.waitingFor("it waits for the store");
    }

    @Override
    public void copyFrom(Limiter other) {
        super.copyFrom(other);
        turn = ((LeakingPermits) other).turn;
    }
}
