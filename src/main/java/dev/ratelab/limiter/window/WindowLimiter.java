package dev.ratelab.limiter.window;

import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.Spent;

/** A limiter that counts cost in a window. A key's room is what its count leaves of the capacity. */
public abstract class WindowLimiter extends ArrayLimiter {
    protected final Shape.Window window;
    final ClockGrid grid;

    WindowLimiter(Shape.Window window, Context context, int cellsPerKey, boolean hasLists) {
        super(window, context, cellsPerKey, hasLists);
        this.window = window;
        grid = ClockGrid.of(window.lengthNanos(), context);
    }

    @Override
    protected abstract long used(int key, long nowNanos);

    protected abstract void count(int key, long nowNanos, long weight);

    @Override
    public long remaining(int key, long nowNanos) {
        return Math.max(0, capacity - used(key, nowNanos));
    }

    @Override
    public final long charge(int key, long nowNanos, long cost) {
        count(key, nowNanos, weight(cost));
        return 0;
    }

    /** What is counted keeps its end, even under another limit or anchor. */
    @Override
    protected final boolean canCopy(ArrayLimiter previous) {
        return window.sameLengthAs(previous.shape());
    }

    @Override
    protected void carry(int key, long nowNanos, Spent spent) {
        if (spent.whole() > 0) {
            count(key, nowNanos, spent.whole());
        }
    }
}
