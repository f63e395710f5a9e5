package dev.ratelab.model;

/** Notices a heap that is nearly full. Java itself would collect garbage for half a minute before it gave up. */
public final class HeapGuard {
    private static final double SUSPECT_SHARE = 0.96;

    /** Lower, so that a run which goes on does not collect again at once. */
    private static final double FULL_SHARE = 0.93;

    private HeapGuard() {}

    /** Throws if the heap is nearly full. It is cheap while there is room, so long work calls it regularly. */
    public static void checkRoom() {
        if (usedShare() > SUSPECT_SHARE) {
            System.gc();
            if (usedShare() > FULL_SHARE) {
                throw new OutOfMemoryError("the heap is all but full");
            }
        }
    }

    /** How many pairs of longs each core may hold, as a power of two, so that all cores together use 1/parts of the heap. */
    public static long pairsPerCore(int parts) {
        Runtime runtime = Runtime.getRuntime();
        return Long.highestOneBit(runtime.maxMemory() / parts / (2 * Long.BYTES) / runtime.availableProcessors());
    }

    private static double usedShare() {
        Runtime runtime = Runtime.getRuntime();
        return (double) (runtime.totalMemory() - runtime.freeMemory()) / runtime.maxMemory();
    }
}
