package dev.ratelab.limiter.store;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;

/**
 * A limiter that nodes run against a plain store. Per key it has two values, and a row of the writes to them that are
 * still on their way, each as two entries of the time that it lands and a value.
 */
abstract class NonAtomicLimiter extends Limiter {
    /** How many requests have been handled, which picks each one's node and whether that crashes. */
    long turn;

    final int width;

    NonAtomicLimiter(Context context, int width) {
        super(context, width, true);
        this.width = width;
    }

    /** The first or second value, as a read finds it now. */
    final long stored(int key, long nowNanos, int which) {
        int landed = rows.countFirstUpTo(key, nowNanos);
        return landed == 0 ? cells[width * key + which] : rows.second(key, landed - 2 + which);
    }

    /** Sends a write that overwrites whatever has landed before it. */
    final void send(int key, long nowNanos, long latencyNanos, long first, long second) {
        int landed = rows.countFirstUpTo(key, nowNanos);
        if (landed > 0) {
            cells[width * key] = rows.second(key, landed - 2);
            cells[width * key + 1] = rows.second(key, landed - 1);
            rows.removeFirst(key, landed);
        }
        rows.addLast(key, nowNanos + latencyNanos, first);
        rows.addLast(key, nowNanos + latencyNanos, second);
    }

    final void explainUnseen(int key, long nowNanos, Calculation working) {
        working.add("Writes still on their way", (long) (rows.size(key) - rows.countFirstUpTo(key, nowNanos)) / 2);
    }

    @Override
    public final void copyFrom(Limiter other) {
        super.copyFrom(other);
        turn = ((NonAtomicLimiter) other).turn;
    }
}
