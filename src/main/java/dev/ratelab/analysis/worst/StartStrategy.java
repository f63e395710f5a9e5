package dev.ratelab.analysis.worst;

import dev.ratelab.model.ExactMath;

/**
 * How a run begins. After that the request only takes all that it can as soon as it can, which no textbook limiter
 * punishes, so the start is the whole of the search.
 *
 * @param firstRequestCost a request at time zero that starts the key's window, grid or refill; 0 for none
 * @param countFromNanos the span begins with the first request that is served from this time on
 * @param gridNanos after the start, requests go only at multiples of this
 */
record StartStrategy(long firstRequestCost, long startNanos, long countFromNanos, long gridNanos, Tactic tactic) {
    /** A departure from plain greed. */
    enum Tactic {
        NONE,
        /** Earns a block whenever it ends sooner than the window would. */
        TRIGGER_BLOCKS,
        /** Waits for all the room to come back, which pays where idle state expires. */
        WAIT_FOR_ALL,
        /** Lets a nanosecond pass after the first request, which a coarse clock may read as a whole tick. */
        PAUSE_AFTER_FIRST,
        /** Sends the first request as late as it can without holding up the second, which a coarse clock allows. */
        DELAY_FIRST
    }

    static StartStrategy at(long firstRequestCost, long startNanos) {
        return new StartStrategy(firstRequestCost, startNanos, startNanos, 1, Tactic.NONE);
    }

    /** A run from time zero, of which only a later part counts. */
    static StartStrategy underWayAt(long countFromNanos) {
        return new StartStrategy(0, 0, countFromNanos, 1, Tactic.NONE);
    }

    static StartStrategy onGrid(long startNanos, long gridNanos) {
        return new StartStrategy(0, startNanos, startNanos, gridNanos, Tactic.NONE);
    }

    /** The first time from this one at which a request may go. */
    long nextChanceNanos(long nanos) {
        return gridNanos == 1 || nanos <= startNanos ? nanos : ExactMath.plus(nanos, Math.floorMod(-nanos, gridNanos));
    }

    StartStrategy with(Tactic other) {
        return new StartStrategy(firstRequestCost, startNanos, countFromNanos, gridNanos, other);
    }
}
