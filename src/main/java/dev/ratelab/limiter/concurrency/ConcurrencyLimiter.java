package dev.ratelab.limiter.concurrency;

import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.Spent;
import dev.ratelab.limiter.WaitQueue;
import dev.ratelab.model.Durations;
import dev.ratelab.text.Message;

/** Lends permits to each request until its response finishes. */
public class ConcurrencyLimiter extends ArrayLimiter implements WaitQueue.Room {
    private static final int IN_USE = 0;

    /** Set by the first charge. The key then still counts as having state when every permit is back. */
    private static final int WAS_USED = 1;

    /** A subclass may keep values of its own from this cell on. */
    protected static final int CELLS = 2;

    private final long limit;
    private final WaitQueue queue;

    protected ConcurrencyLimiter(Shape.Concurrency shape, Context context, int cellsPerKey) {
        super(shape, context, cellsPerKey);
        limit = shape.capacity();
        queue = new WaitQueue(this, context, shape.queueLimit(), shape.newestFirst());
    }

    private long inUse(int key) {
        return cells[width * key + IN_USE];
    }

    @Override
    protected long used(int key, long nowNanos) {
        return inUse(key);
    }

    @Override
    public WaitQueue queue() {
        return queue;
    }

    @Override
    public long remaining(int key, long nowNanos) {
        return queue.holdsBack(key) ? 0 : Math.max(0, limit - inUse(key));
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        cells[width * key + IN_USE] += cost;
        cells[width * key + WAS_USED] = 1;
        return 0;
    }

    @Override
    public boolean tryCharge(int key, long nowNanos, long cost) {
        boolean fits = inUse(key) + cost <= limit;
        if (fits) {
            charge(key, nowNanos, cost);
        }
        return fits;
    }

    @Override
    public boolean canEverFit(long cost) {
        return cost <= limit;
    }

    @Override
    public void release(int key, long cost) {
        // The request may have got its permits from an earlier limiter, before a change to another algorithm and back.
        cells[width * key + IN_USE] = Math.max(0, inUse(key) - cost);
    }

    @Override
    protected long shortfallNanos(int key, long nowNanos, long cost) {
        return cost > limit ? Durations.NEVER : UNKNOWN;
    }

    @Override
    protected boolean canCopy(ArrayLimiter previous) {
        return true;
    }

    @Override
    protected void carry(int key, long nowNanos, Spent spent) {
        charge(key, nowNanos, spent.whole());
    }

    @Override
    protected long storedNumbers(int key) {
        return 1;
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Calculation calculation) {
        explainCount(Message.of("limiter.step.inProgress"), key, nowNanos, cost, calculation);
        queue.explain(key, cost, calculation);
    }
}
