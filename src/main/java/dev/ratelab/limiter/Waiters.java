package dev.ratelab.limiter;

import dev.ratelab.model.Requests;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;

/**
 * Each key's waiting requests, as a linked list of places in one array. The place that was freed last is filled first,
 * so that joining a queue seldom misses the cache.
 */
public final class Waiters {
    private static final int OLDEST = 0;
    private static final int NEWEST = 1;
    private static final int SIZE = 2;
    private static final int MOST_HELD = 3;
    private static final int KEY_WIDTH = 4;

    private static final int OLDER = 0;
    private static final int NEWER = 1;
    private static final int TICKET = 2;
    private static final int CLIENT = 3;
    private static final int CALLER = 4;
    private static final int CALL = 5;

    // These two take two ints each.
    private static final int COST = 6;
    private static final int ARRIVAL = 8;

    private static final int PLACE_WIDTH = 10;

    private final int[] fetching = new int[Limiter.FETCHED_AHEAD];
    private int[] ends = {};
    private int[] places = {};
    private int used;
    private IntArrayList free = new IntArrayList();

    Waiters(int keys) {
        growTo(keys);
    }

    void growTo(int keys) {
        ends = Arrays.copyOf(ends, keys * KEY_WIDTH);
    }

    int size(int key) {
        return ends[key * KEY_WIDTH + SIZE];
    }

    int mostHeld(int key) {
        return ends.length == 0 ? 0 : ends[key * KEY_WIDTH + MOST_HELD];
    }

    /** The place at one end of a queue that is not empty. */
    private int end(int key, boolean newest) {
        return ends[key * KEY_WIDTH + (newest ? NEWEST : OLDEST)];
    }

    void add(int key, int ticket, long cost) {
        int place = free.isEmpty() ? newPlace() : free.popInt();
        int at = key * KEY_WIDTH;
        if (ends[at + SIZE] == 0) {
            ends[at + OLDEST] = place;
        } else {
            places[ends[at + NEWEST] + NEWER] = place;
        }
        places[place + OLDER] = ends[at + NEWEST];
        places[place + TICKET] = ticket;
        setLong(place + COST, cost);
        ends[at + NEWEST] = place;
        ends[at + MOST_HELD] = Math.max(ends[at + MOST_HELD], ++ends[at + SIZE]);
    }

    private int newPlace() {
        if (used > Integer.MAX_VALUE - 2 * PLACE_WIDTH) {
            throw new OutOfMemoryError("more requests wait than an array holds");
        }
        used += PLACE_WIDTH;
        places = IntArrays.grow(places, used);
        return used - PLACE_WIDTH;
    }

    /** Frees the place at one end, and returns its ticket. */
    int remove(int key, boolean newest) {
        int place = end(key, newest);
        ends[key * KEY_WIDTH + (newest ? NEWEST : OLDEST)] = places[place + (newest ? OLDER : NEWER)];
        ends[key * KEY_WIDTH + SIZE]--;
        free.add(place);
        return places[place + TICKET];
    }

    long cost(int key, boolean newest) {
        return getLong(end(key, newest) + COST);
    }

    /** Keeps the rest of a key's newest request, but for its duration, for a caller that has nowhere else to. */
    public void keep(int key, Requests block, int row) {
        int place = end(key, true);
        places[place + CLIENT] = block.client[row];
        places[place + CALLER] = block.caller[row];
        places[place + CALL] = block.call[row];
        setLong(place + ARRIVAL, block.timeNanos[row]);
    }

    /** Writes what was {@linkplain #keep kept} of the request that has just left to a row. */
    public void restore(Requests block, int row) {
        int place = free.topInt();
        block.cost[row] = (int) getLong(place + COST);
        block.client[row] = places[place + CLIENT];
        block.caller[row] = places[place + CALLER];
        block.call[row] = places[place + CALL];
        block.timeNanos[row] = getLong(place + ARRIVAL);
    }

    private long getLong(int at) {
        return (long) places[at] << 32 | Integer.toUnsignedLong(places[at + 1]);
    }

    private void setLong(int at, long value) {
        places[at] = (int) (value >> 32);
        places[at + 1] = (int) value;
    }

    /** Reads this many from one end of some queues, which brings them into the cache side by side and not in a chain. */
    long fetch(int[] keys, int count, boolean newest, int depth) {
        for (int i = 0; i < count; i++) {
            fetching[i] = end(keys[i], newest);
        }
        long sum = 0;
        for (int step = 0; step < depth; step++) {
            for (int i = 0; i < count; i++) {
                sum += places[fetching[i] + PLACE_WIDTH - 1];
                // Past the end of a queue the link is stale, but still leads to a place.
                fetching[i] = places[fetching[i] + (newest ? OLDER : NEWER)];
            }
        }
        return sum;
    }

    void copyFrom(Waiters other) {
        ends = other.ends.clone();
        places = Arrays.copyOf(other.places, other.used);
        used = other.used;
        free = other.free.clone();
    }

    long heapBytes() {
        return ((long) ends.length + used + free.size()) * Integer.BYTES;
    }
}
