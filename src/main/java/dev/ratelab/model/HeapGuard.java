package dev.ratelab.model;

/** Notices a heap that is all but full. Java itself would collect garbage for half a minute before it gave up. */
public final class HeapGuard {
    private static final double SUSPECT_SHARE = 0.96;

    /** Lower, so that a run which goes on does not collect again at once. */
    private static final double FULL_SHARE = 0.93;

    private HeapGuard() {}

    /** Cheap while there is room, so long work calls it now and then. */
    public static void checkRoom() {
        if (usedShare() > SUSPECT_SHARE) {
            System.gc();
            if (usedShare() > FULL_SHARE) {
                throw new OutOfMemoryError("the heap is all but full");
            }
        }
    }

    /** How many pairs of longs a ring may hold, as a power of two, if one on each core is to fit one part in so many of the heap. */
    public static long pairsPerCore(int parts) {
        Runtime runtime = Runtime.getRuntime();
        return Long.highestOneBit(runtime.maxMemory() / parts / (2 * Long.BYTES) / runtime.availableProcessors());
    }

    private static double usedShare() {
        Runtime runtime = Runtime.getRuntime();
        return (double) (runtime.totalMemory() - runtime.freeMemory()) / runtime.maxMemory();
    }
}
