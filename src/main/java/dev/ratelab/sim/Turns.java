package dev.ratelab.sim;

import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;

/**
 * The timed queues that wait for each instant, in the order that they began to. Thousands share one heartbeat, so the
 * agenda holds the instant once and the queues are chained here.
 */
final class Turns {
    static final int NONE = -1;

    /** For each instant, the last queue of a ring whose next is the first. */
    private Long2IntOpenHashMap lasts = new Long2IntOpenHashMap();

    private int[] next = {};

    /** Adds a queue that is waiting for no other instant, and says whether it is the first to wait for this one. */
    boolean add(long nanos, int slot) {
        next = IntArrays.grow(next, slot + 1);
        int last = lasts.getOrDefault(nanos, slot);
        next[slot] = last == slot ? slot : next[last];
        next[last] = slot;
        lasts.put(nanos, slot);
        return last == slot;
    }

    /** Forgets the instant and returns its first queue. Read each one's {@link #after} before adding it again. */
    int take(long nanos) {
        int last = lasts.remove(nanos);
        int first = next[last];
        next[last] = NONE;
        return first;
    }

    int after(int slot) {
        return next[slot];
    }

    void copyFrom(Turns other) {
        lasts = other.lasts.clone();
        next = other.next.clone();
    }

    long heapBytes() {
        return 4L * next.length + 24L * lasts.size();
    }
}
