package dev.ratelab.limiter;

import dev.ratelab.model.RequestBlock;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Each key's waiting requests, as a ring of places in one array. A ring's length is a power of two, so a mask wraps it. */
public final class Waiters {
    private static final int RING = 0;
    private static final int LENGTH = 1;
    private static final int OLDEST = 2;
    private static final int SIZE = 3;
    private static final int MOST_HELD = 4;
    private static final int KEY_WIDTH = 5;

    private static final int TICKET_AND_COST = 0;
    private static final int ARRIVAL = 1;
    private static final int CLIENT_AND_CALLER = 2;
    private static final int CALL = 3;
    private static final int PLACE_WIDTH = 4;

    private static final int MOST_PLACES = Integer.MAX_VALUE / PLACE_WIDTH - 1;
    private static final int LEAST_SPARE = 2048;
    private static final int FEW_KEYS = 1 << 14;
    private static final int MOST_KEPT = 8;

    /** With few keys, each starts with a ring of this length. Only longer rings go back when their queues are empty. */
    private final int keptLength;

    /** The most that wait for one key, but for those that are about to be pushed out. */
    private final int most;

    /** A ring that a burst made longer than this is cut back. The margin keeps that rare for a long queue. */
    private final int fullLength;

    private int[] rings = {};
    private long[] places;

    /** The first place is in no ring. */
    private int used = 1;

    /** The rings that no key has, by the logarithm of their length. */
    private final IntArrayList[] free = new IntArrayList[Integer.SIZE];

    Waiters(int keys, int most) {
        this.most = most;
        fullLength = (int) Math.min(MOST_PLACES, HashCommon.nextPowerOfTwo(most + most / 4 + 1L));
        Arrays.setAll(free, unused -> new IntArrayList());
        growTo(keys);
        keptLength = keys > FEW_KEYS ? 0 : Math.min(MOST_KEPT, fullLength);
        places = new long[(1 + keys * keptLength) * PLACE_WIDTH];
        for (int key = 0; key < keys && keptLength > 0; key++) {
            lengthen(key);
        }
    }

    void growTo(int keys) {
        rings = Arrays.copyOf(rings, keys * KEY_WIDTH);
    }

    public int size(int key) {
        return rings[key * KEY_WIDTH + SIZE];
    }

    int mostHeld(int key) {
        return rings.length == 0 ? 0 : Math.min(most, rings[key * KEY_WIDTH + MOST_HELD]);
    }

    /** The place of the waiter that has this many older ones. */
    private int place(int key, int older) {
        int at = key * KEY_WIDTH;
        return rings[at + RING] + ((rings[at + OLDEST] + older) & (rings[at + LENGTH] - 1));
    }

    /** The place at one end of a queue that is not empty. */
    int end(int key, boolean newest) {
        return place(key, newest ? size(key) - 1 : 0);
    }

    /** Adds a count of one waiter and returns its place, or of none and returns a place that does no harm to write. */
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
            rings[key * KEY_WIDTH + OLDEST]++;
        }
        rings[key * KEY_WIDTH + SIZE]--;
        return place;
    }

    /** Gives back the room that a queue no longer needs. Call it once what was removed has been read. */
    public void tidy(int key) {
        int length = rings[key * KEY_WIDTH + LENGTH];
        if (length > keptLength && size(key) == 0) {
            release(key);
        } else if (length > fullLength && size(key) <= most) {
            resize(key, fullLength);
        }
    }

    private void release(int key) {
        int at = key * KEY_WIDTH;
        free[Integer.numberOfTrailingZeros(rings[at + LENGTH])].add(rings[at + RING]);
        rings[at + LENGTH] = 0;
    }

    private void lengthen(int key) {
        resize(key, Math.max(2 * rings[key * KEY_WIDTH + LENGTH], Math.max(2, keptLength)));
    }

    private void resize(int key, int length) {
        IntArrayList ready = free[Integer.numberOfTrailingZeros(length)];
        if (ready.isEmpty() && length > places.length / PLACE_WIDTH - used) {
            repack(key, length);
            return;
        }
        int ring = ready.isEmpty() ? claim(length) : ready.popInt();
        copy(key, places, ring);
        if (rings[key * KEY_WIDTH + LENGTH] > 0) {
            release(key);
        }
        settleIn(key, ring, length);
    }

    /** Moves to a new array, with one key's ring resized. The rings that no key has are left behind. */
    private void repack(int resizedKey, int newLength) {
        int keys = rings.length / KEY_WIDTH;
        long others = IntStream.range(0, keys)
                .filter(key -> key != resizedKey)
                .mapToLong(key -> rings[key * KEY_WIDTH + LENGTH])
                .sum();
        if (1 + others + newLength > MOST_PLACES) {
            throw new OutOfMemoryError("more requests wait than an array holds");
        }
        // The spare room pays for the next look at every key and copy of every ring.
        long wanted = Math.min(MOST_PLACES, 1 + others + newLength + others / 2 + keys / 8 + LEAST_SPARE);
        long[] packed = new long[Math.max(places.length, (int) wanted * PLACE_WIDTH)];
        used = 1;
        Arrays.stream(free).forEach(IntArrayList::clear);
        for (int key = 0; key < keys; key++) {
            int length = key == resizedKey ? newLength : rings[key * KEY_WIDTH + LENGTH];
            int ring = claim(length);
            copy(key, packed, ring);
            settleIn(key, ring, length);
        }
        places = packed;
    }

    private int claim(int length) {
        used += length;
        return used - length;
    }

    private void copy(int key, long[] to, int ring) {
        for (int i = 0; i < size(key); i++) {
            System.arraycopy(places, place(key, i) * PLACE_WIDTH, to, (ring + i) * PLACE_WIDTH, PLACE_WIDTH);
        }
    }

    private void settleIn(int key, int ring, int length) {
        rings[key * KEY_WIDTH + RING] = ring;
        rings[key * KEY_WIDTH + LENGTH] = length;
        rings[key * KEY_WIDTH + OLDEST] = 0;
    }

    void write(int place, int ticket, long cost) {
        places[place * PLACE_WIDTH + TICKET_AND_COST] = (long) ticket << 32 | cost;
    }

    /** Keeps a whole request but for its duration, for a caller that has nowhere else to. */
    public void write(int place, int ticket, RequestBlock from, int row) {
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
    public int read(int place, RequestBlock to, int row) {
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
