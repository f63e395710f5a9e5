package dev.ratelab.analysis.worst;

import dev.ratelab.model.ExactMath;

/**
 * How a flood begins. After that the sender only takes all that it can as soon as it can, which no textbook limiter
 * punishes, so the opening is the whole of the search.
 *
 * @param primerCost a request at time zero that starts the key's window, grid or refill; 0 for none
 * @param countFromNanos the span begins with the first request that is served from this time on
 * @param gridNanos after the start, requests go only at multiples of this
 */
record Opening(long primerCost, long startNanos, long countFromNanos, long gridNanos, Trick trick) {
    /** A departure from plain greed. */
    enum Trick {
        NONE,
        /** Earns a block whenever it ends sooner than the window would. */
        TRIP_BLOCKS,
        /** Waits for all the room to come back, which pays where idle state expires. */
        WAIT_FOR_ALL,
        /** Lets a nanosecond pass after the first request, which a coarse clock may read as a whole tick. */
        HESITATE,
        /** Sends the first request as late as it can without holding up the second, which a coarse clock allows. */
        DAWDLE
    }

    static Opening at(long primerCost, long startNanos) {
        return new Opening(primerCost, startNanos, startNanos, 1, Trick.NONE);
    }

    /** A flood from time zero, of which only a later part counts. */
    static Opening underWayAt(long countFromNanos) {
        return new Opening(0, 0, countFromNanos, 1, Trick.NONE);
    }

    static Opening onGrid(long startNanos, long gridNanos) {
        return new Opening(0, startNanos, startNanos, gridNanos, Trick.NONE);
    }

    /** The first time from this one at which a request may go. */
    long nextChanceNanos(long nanos) {
        return gridNanos == 1 || nanos <= startNanos ? nanos : ExactMath.plus(nanos, Math.floorMod(-nanos, gridNanos));
    }

    Opening with(Trick other) {
        return new Opening(primerCost, startNanos, countFromNanos, gridNanos, other);
    }
}
