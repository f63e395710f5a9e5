package dev.ratelab.analysis.worst;

/**
 * How a flood begins. After that the sender only takes all that it can as soon as it can, which no textbook limiter
 * punishes, so the opening is the whole of the search.
 *
 * @param primerCost a request at time zero that starts the key's window, grid or refill; 0 for none
 * @param countFromNanos the span begins with the first request that is served from this time on
 */
record Opening(long primerCost, long startNanos, long countFromNanos, Trick trick) {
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
        return new Opening(primerCost, startNanos, startNanos, Trick.NONE);
    }

    /** A flood from time zero, of which only a later part counts. */
    static Opening underWayAt(long countFromNanos) {
        return new Opening(0, 0, countFromNanos, Trick.NONE);
    }

    Opening with(Trick other) {
        return new Opening(primerCost, startNanos, countFromNanos, other);
    }
}
