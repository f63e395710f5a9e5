package dev.ratelab.sim;

import dev.ratelab.sim.Events.Event;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;

/**
 * The timed queues that wait for each instant, in the order that they began to. Thousands share one heartbeat, so the
 * agenda holds the instant once and the queues are chained here.
 */
final class Turns {
    static final int NONE = -1;

    private final Events events;

    /** For each instant, the last queue of a ring whose next is the first. */
    private Long2IntOpenHashMap lasts = new Long2IntOpenHashMap();

    private int[] next = {};

    Turns(Events events) {
        this.events = events;
        lasts.defaultReturnValue(NONE);
    }

    /** Adds a queue that is waiting for no other instant. Only a key with waiters has a timer, so idle keys cost nothing. */
    void add(long nanos, int slot) {
        if (slot >= next.length) {
            next = IntArrays.grow(next, slot + 1);
        }
        int last = lasts.put(nanos, slot);
        if (last == NONE) {
            events.add(Event.TIMER, 0, nanos);
            next[slot] = slot;
        } else {
            next[slot] = next[last];
            next[last] = slot;
        }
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
