package dev.ratelab.limiter.store;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;

/** A limiter at the far end of a network: each answer takes a round trip, and during an outage there is none. */
final class RemoteStoreLimiter extends Limiter {
    private final Limiter inner;
    private final long latencyNanos;
    private final long downNanos;
    private final long upNanos;
    private final boolean failsOpen;

    RemoteStoreLimiter(Limiter inner, StoreFaults faults, Context context) {
        super(context, 1, false);
        this.inner = inner;
        latencyNanos = faults.latencyNanos();
        downNanos = faults.settings().get(StoreFaults.DOWN_FROM);
        upNanos = downNanos + faults.settings().get(StoreFaults.DOWN_FOR);
        failsOpen = faults.settings().get(StoreFaults.FAIL) == StoreFaults.Failure.OPEN;
    }

    private boolean down(long nanos) {
        return nanos >= downNanos && nanos < upNanos;
    }

    @Override
    public boolean fits(int key, long nowNanos, long cost) {
        return down(nowNanos) ? failsOpen : inner.fits(key, nowNanos, cost);
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        if (down(nowNanos)) {
            return 0;
        }
        // Marks the key as used, for the count of state.
        cells[key] = 1;
        return latencyNanos + inner.charge(key, nowNanos, cost);
    }

    @Override
    public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
        if (!down(nowNanos)) {
            inner.refuse(key, nowNanos, cost, hadRoom);
        }
    }

    @Override
    public boolean countsRejected() {
        return inner.countsRejected();
    }

    @Override
    public void refund(int key, long nowNanos, long cost, long chargedNanos) {
        if (!down(nowNanos) && !down(chargedNanos)) {
            inner.refund(key, nowNanos, cost, chargedNanos);
        }
    }

    @Override
    public long remaining(int key, long nowNanos) {
        return down(nowNanos) && !failsOpen ? 0 : inner.remaining(key, nowNanos);
    }

    @Override
    public long shortfallNanos(int key, long nowNanos, long cost) {
        // Nobody knows when a store will be back.
        return down(nowNanos) ? UNKNOWN : inner.waitNanos(key, nowNanos, cost);
    }

    @Override
    public long resetNanos(int key, long nowNanos, long full) {
        return inner.resetNanos(key, nowNanos, full);
    }

    @Override
    public double gauge(int key, long nowNanos) {
        return inner.gauge(key, nowNanos);
    }

    @Override
    public long nextEdgeNanos(int key, long nowNanos) {
        return inner.nextEdgeNanos(key, nowNanos);
    }

    @Override
    public Mechanism mechanism(int key, long nowNanos) {
        return inner.mechanism(key, nowNanos);
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Calculation working) {
        if (down(nowNanos)) {
            working.addTime("The store is down since", downNanos)
                    .add("The node fails", failsOpen ? "open" : "closed")
                    .lacking("the store is down");
            return;
        }
        working.waitingFor("it waits for the store");
        inner.explain(key, nowNanos, cost, working);
        if (latencyNanos > 0) {
            working.addTime("Each round trip takes", latencyNanos);
        }
    }

    @Override
    public long storedNumbers(int key) {
        return inner.storedNumbers(key);
    }

    @Override
    public void growTo(int keys) {
        super.growTo(keys);
        inner.growTo(keys);
    }

    @Override
    public void forget(int key) {
        super.forget(key);
        inner.forget(key);
    }

    @Override
    public void copyFrom(Limiter other) {
        super.copyFrom(other);
        inner.copyFrom(((RemoteStoreLimiter) other).inner);
    }

    @Override
    public long heapBytes() {
        return super.heapBytes() + inner.heapBytes();
    }
}
