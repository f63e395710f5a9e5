package dev.ratelab.limiter;

import dev.ratelab.model.Requests;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;

/**
 * Each key's waiting requests, as a ring of places in one array. A ring's length is a power of two and it begins at a
 * multiple of that, so a mask wraps it.
 */
public final class Waiters {
    private static final int OLDEST = 0;
    private static final int LENGTH = 1;
    private static final int SIZE = 2;
    private static final int MOST_HELD = 3;
    private static final int KEY_WIDTH = 4;

    private static final int TICKET_AND_COST = 0;
    private static final int ARRIVAL = 1;
    private static final int CLIENT_AND_CALLER = 2;
    private static final int CALL = 3;
    private static final int PLACE_WIDTH = 4;

    private static final int FEW_KEYS = 1 << 14;
    private static final int MOST_KEPT = 8;

    /** With few keys, each has a ring of this length from the start and keeps it. Other rings go back once empty. */
    private final int keptLength;

    private int[] rings = {};
    private long[] places = {};

    /** The first place is in no ring. */
    private int used = 1;

    /** The rings that no key has, by the logarithm of their length. */
    private final IntArrayList[] free = new IntArrayList[Integer.SIZE];

    Waiters(int keys, long most) {
        Arrays.setAll(free, unused -> new IntArrayList());
        growTo(keys);
        keptLength = keys > FEW_KEYS ? 0 : (int) Math.min(MOST_KEPT, 2 * Long.highestOneBit(most));
        places = new long[(keys + 1) * keptLength * PLACE_WIDTH];
        for (int key = 0; key < keys && keptLength > 0; key++) {
            rings[key * KEY_WIDTH + OLDEST] = newRing(keptLength);
            rings[key * KEY_WIDTH + LENGTH] = keptLength;
        }
    }

    void growTo(int keys) {
        rings = Arrays.copyOf(rings, keys * KEY_WIDTH);
    }

    public int size(int key) {
        return rings[key * KEY_WIDTH + SIZE];
    }

    int mostHeld(int key) {
        return rings.length == 0 ? 0 : rings[key * KEY_WIDTH + MOST_HELD];
    }

    /** The place of the waiter that has this many older ones. */
    private int place(int key, int older) {
        int oldest = rings[key * KEY_WIDTH + OLDEST];
        int mask = rings[key * KEY_WIDTH + LENGTH] - 1;
        return (oldest & ~mask) | ((oldest + older) & mask);
    }

    /** The place at one end of a queue that is not empty. */
    int end(int key, boolean newest) {
        return place(key, newest ? size(key) - 1 : 0);
    }

    /** Adds one waiter and returns its place, or adds none and returns a place that does no harm to write. */
    public int add(int key, int count) {
        int at = key * KEY_WIDTH;
        int size = rings[at + SIZE];
        if (size + count > rings[at + LENGTH]) {
            lengthen(key);
        }
        int place = place(key, size);
        rings[at + MOST_HELD] = Math.max(rings[at + MOST_HELD], size + count);
        rings[at + SIZE] = size + count;
        return place & -count;
    }

    /** Frees the place at one end and returns it. It can be read until the next waiter is added. */
    public int remove(int key, boolean newest) {
        int place = end(key, newest);
        if (!newest) {
            rings[key * KEY_WIDTH + OLDEST] = place(key, 1);
        }
        rings[key * KEY_WIDTH + SIZE]--;
        return place;
    }

    /** Call it after removing. An empty queue gives back a ring that is not its own to keep. */
    public void tidy(int key) {
        if (rings[key * KEY_WIDTH + LENGTH] > keptLength && size(key) == 0) {
            release(key);
        }
    }

    private void lengthen(int key) {
        int at = key * KEY_WIDTH;
        int length = rings[at + LENGTH];
        int longer = Math.max(2 * length, Math.max(2, keptLength));
        int ring = newRing(longer);
        for (int i = 0; i < length; i++) {
            System.arraycopy(places, place(key, i) * PLACE_WIDTH, places, (ring + i) * PLACE_WIDTH, PLACE_WIDTH);
        }
        if (length > 0) {
            release(key);
        }
        rings[at + OLDEST] = ring;
        rings[at + LENGTH] = longer;
    }

    private void release(int key) {
        int length = rings[key * KEY_WIDTH + LENGTH];
        free[Integer.numberOfTrailingZeros(length)].add(rings[key * KEY_WIDTH + OLDEST] & -length);
        rings[key * KEY_WIDTH + LENGTH] = 0;
    }

    private int newRing(int length) {
        IntArrayList ready = free[Integer.numberOfTrailingZeros(length)];
        if (!ready.isEmpty()) {
            return ready.popInt();
        }
        long end = (((long) used + length - 1) & -length) + length;
        if (end >= Integer.MAX_VALUE / PLACE_WIDTH) {
            throw new OutOfMemoryError("more requests wait than an array holds");
        }
        used = (int) end;
        places = LongArrays.grow(places, used * PLACE_WIDTH);
        return used - length;
    }

    void write(int place, int ticket, long cost) {
        places[place * PLACE_WIDTH + TICKET_AND_COST] = (long) ticket << 32 | cost;
    }

    /** Keeps a whole request but for its duration, for a caller that has nowhere else to. */
    public void write(int place, int ticket, Requests from, int row) {
        int at = place * PLACE_WIDTH;
        long ticketAndCost = (long) ticket << 32 | from.cost[row];
        long arrival = from.timeNanos[row];
        long clientAndCaller = (long) from.client[row] << 32 | from.caller[row];
        places[at + CALL] = from.call[row];
        places[at + TICKET_AND_COST] = ticketAndCost;
        places[at + ARRIVAL] = arrival;
        places[at + CLIENT_AND_CALLER] = clientAndCaller;
    }

    /** Writes a whole request back to a row, and returns its ticket. */
    public int read(int place, Requests to, int row) {
        int at = place * PLACE_WIDTH;
        long call = places[at + CALL];
        long ticketAndCost = places[at + TICKET_AND_COST];
        long arrival = places[at + ARRIVAL];
        long clientAndCaller = places[at + CLIENT_AND_CALLER];
        to.cost[row] = (int) ticketAndCost;
        to.timeNanos[row] = arrival;
        to.client[row] = (int) (clientAndCaller >> 32);
        to.caller[row] = (int) clientAndCaller;
        to.call[row] = (int) call;
        return (int) (ticketAndCost >> 32);
    }

    int ticket(int place) {
        return (int) (places[place * PLACE_WIDTH + TICKET_AND_COST] >> 32);
    }

    int cost(int place) {
        return (int) places[place * PLACE_WIDTH + TICKET_AND_COST];
    }

    void copyFrom(Waiters other) {
        rings = other.rings.clone();
        places = Arrays.copyOf(other.places, other.used * PLACE_WIDTH);
        used = other.used;
        Arrays.setAll(free, i -> other.free[i].clone());
    }

    long heapBytes() {
        return (long) rings.length * Integer.BYTES + (long) used * PLACE_WIDTH * Long.BYTES;
    }
}
