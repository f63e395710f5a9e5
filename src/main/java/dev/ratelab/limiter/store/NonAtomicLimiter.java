package dev.ratelab.limiter.store;

import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Shape;

/**
 * A limiter that nodes run against a plain store, which holds two values for each key. The key's list holds the writes
 * that are still on their way. Each write is two pairs, of the time at which it lands and one of the values.
 */
abstract class NonAtomicLimiter extends ArrayLimiter {
    final StoreNodes nodes;

    /** How many requests have been handled. That number picks the next one's node, and whether it crashes. */
    long handled;

    NonAtomicLimiter(Shape shape, Context context, int cellsPerKey, StoreNodes nodes) {
        super(shape, context, cellsPerKey, true);
        this.nodes = nodes;
    }

    /** The value with this index, 0 or 1, as a read at this time finds it. */
    final long stored(int key, long readNanos, int index) {
        int landed = lists.countFirstUpTo(key, readNanos);
        return landed == 0 ? cells[width * key + index] : lists.second(key, landed - 2 + index);
    }

    /** Sends a write that overwrites whatever has landed before it. */
    final void send(int key, long nowNanos, long latencyNanos, long first, long second) {
        cells[width * key] = stored(key, nowNanos, 0);
        cells[width * key + 1] = stored(key, nowNanos, 1);
        lists.removeFirst(key, lists.countFirstUpTo(key, nowNanos));
        lists.addLast(key, nowNanos + latencyNanos, first);
        lists.addLast(key, nowNanos + latencyNanos, second);
    }

    final void explainWritesOnTheirWay(int key, long nowNanos, Calculation calculation) {
        int writes = (lists.size(key) - lists.countFirstUpTo(key, nowNanos)) / 2;
        calculation.add("limiter.step.writesOnTheirWay", writes);
    }

    final void explainClock(Calculation calculation) {
        calculation.addTime("limiter.step.clockAhead", nodes.clockAheadNanos(handled));
    }

    @Override
    protected boolean canCopy(ArrayLimiter previous) {
        return ((NonAtomicLimiter) previous).nodes.equals(nodes);
    }

    @Override
    protected final void takeStateOf(ArrayLimiter previous, long nowNanos) {
        if (previous instanceof NonAtomicLimiter old) {
            handled = old.handled;
        }
        super.takeStateOf(previous, nowNanos);
    }

    @Override
    protected final void copyState(ArrayLimiter other) {
        super.copyState(other);
        handled = ((NonAtomicLimiter) other).handled;
    }
}
