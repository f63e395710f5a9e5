package dev.ratelab.sim;

import dev.ratelab.sim.Events.Event;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The timed queues that wait for each instant, in the order that they began to. Thousands share one heartbeat, so the
 * agenda holds the instant once and the queues are listed here.
 */
final class Turns {
    /** Few instants in a large table seldom collide. */
    private final Long2ObjectOpenHashMap<IntArrayList> due = new Long2ObjectOpenHashMap<>(256);

    private final Events events;
    private IntArrayList taken = new IntArrayList();

    /** The list of an earlier turn, for the next new instant. */
    private @Nullable IntArrayList spare;

    Turns(Events events) {
        this.events = events;
    }

    /** Adds a queue that is waiting for no other instant. Only a key with waiters has a timer, so idle keys cost nothing. */
    void add(long nanos, int slot) {
        at(nanos).add(slot);
    }

    /** Adds each of some queues at its own instant. As long as that is the same one, they go in one copy. */
    void addAll(long[] nanos, int[] slots, int count) {
        int done = 0;
        while (done < count && nanos[done] == nanos[0]) {
            done++;
        }
        if (done > 0) {
            IntArrayList first = at(nanos[0]);
            first.addElements(first.size(), slots, 0, done);
        }
        for (int i = done; i < count; i++) {
            add(nanos[i], slots[i]);
        }
    }

    private IntArrayList at(long nanos) {
        IntArrayList slots = due.get(nanos);
        return slots == null ? begin(nanos) : slots;
    }

    private IntArrayList begin(long nanos) {
        events.add(Event.TIMER, 0, nanos);
        IntArrayList slots = spare == null ? new IntArrayList() : spare;
        spare = null;
        due.put(nanos, slots);
        return slots;
    }

    /** Forgets the instant and returns its queues, in a list that holds until the next call. */
    IntArrayList take(long nanos) {
        spare = taken;
        // A long list must not stay long when it is reused for a quiet instant.
        spare.trim(2 * spare.size() + 16);
        spare.clear();
        taken = due.remove(nanos);
        return taken;
    }

    void copyFrom(Turns other) {
        due.clear();
        other.due
                .long2ObjectEntrySet()
                .fastForEach(
                        entry -> due.put(entry.getLongKey(), entry.getValue().clone()));
    }

    long heapBytes() {
        return due.values().stream().mapToLong(slots -> 64 + 4L * slots.size()).sum();
    }
}
