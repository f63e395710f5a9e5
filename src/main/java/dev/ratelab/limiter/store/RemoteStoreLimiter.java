package dev.ratelab.limiter.store;

import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.text.Message;

/** A limiter at the far end of a network: each answer takes a round trip, and during an outage there is none. */
final class RemoteStoreLimiter extends ArrayLimiter {
    private final ArrayLimiter inner;
    private final long latencyNanos;
    private final long downNanos;
    private final long upNanos;
    private final boolean failsOpen;

    RemoteStoreLimiter(ArrayLimiter inner, StoreFaults faults, Context context) {
        // The one cell is set once the key has been charged in the store.
        super(inner.shape(), context, 1);
        this.inner = inner;
        latencyNanos = faults.settings().get(StoreFaults.LATENCY);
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
    protected long shortfallNanos(int key, long nowNanos, long cost) {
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
    public void explain(int key, long nowNanos, long cost, Calculation calculation) {
        if (down(nowNanos)) {
            Message mode = Message.of(failsOpen ? "limiter.step.failsOpen" : "limiter.step.failsClosed");
            calculation.addTime("limiter.step.storeDownSince", downNanos).add("limiter.step.failureMode", mode);
            calculation.rejectedBecause("limiter.reason.storeDown");
            return;
        }
        calculation.delayedBecause("limiter.reason.waitsForStore");
        inner.explain(key, nowNanos, cost, calculation);
        if (latencyNanos > 0) {
            calculation.addTime("limiter.step.roundTrip", latencyNanos);
        }
    }

    @Override
    public long stateBytes(int key) {
        return hasState(key) ? inner.stateBytes(key) : 0;
    }

    /** The store keeps its state through an outage, so a change during one carries over as any other does. */
    @Override
    public void takeOver(Limiter previous, long nowNanos) {
        super.takeOver(previous, nowNanos);
        for (int key = 0; key < previous.keys(); key++) {
            cells[key] = Long.signum(previous.view().stateBytes(key));
        }
    }

    @Override
    protected ArrayLimiter unwrapped() {
        return inner;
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
