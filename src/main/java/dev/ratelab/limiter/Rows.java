package dev.ratelab.limiter;

import java.util.Arrays;

/** For each key, a queue of pairs of longs in one array, which is made on first use and reused from then on. */
public final class Rows {
    private static final int START = 0;
    private static final int END = 1;
    private static final int MOST_HELD = 2;
    private static final int HEADER = 3;
    private static final long[] UNUSED = {HEADER, HEADER, 0};

    private long[][] rows = {};
    private long allocatedBytes;

    public Rows(int keys) {
        growTo(keys);
    }

    public void growTo(int keys) {
        int kept = Math.min(rows.length, keys);
        rows = Arrays.copyOf(rows, keys);
        Arrays.fill(rows, kept, keys, UNUSED);
    }

    public int size(int key) {
        return (int) (rows[key][END] - rows[key][START]) / 2;
    }

    public long first(int key, int index) {
        return rows[key][(int) rows[key][START] + 2 * index];
    }

    public long second(int key, int index) {
        return rows[key][(int) rows[key][START] + 2 * index + 1];
    }

    /** How many pairs have a first value of at most this, where those values ascend. */
    public int countFirstUpTo(int key, long value) {
        return countUpTo(key, 0, value);
    }

    /** How many pairs have a second value of at most this, where those values ascend. */
    public int countSecondUpTo(int key, long value) {
        return countUpTo(key, 1, value);
    }

    private int countUpTo(int key, int column, long value) {
        long[] row = rows[key];
        int base = (int) row[START] + column;
        int size = size(key);
        // Gallops from the front, where the answer nearly always is.
        int low = 0;
        int high = 0;
        while (high < size && row[base + 2 * high] <= value) {
            low = high + 1;
            high = 2 * high + 1;
        }
        high = Math.min(high, size);
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (row[base + 2 * middle] <= value) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    public void addLast(int key, long first, long second) {
        long[] row = rows[key];
        if (row[END] == row.length) {
            row = makeRoom(key);
        }
        int end = (int) row[END];
        row[end] = first;
        row[end + 1] = second;
        row[END] = end + 2L;
        row[MOST_HELD] = Math.max(row[MOST_HELD], size(key));
    }

    /** Reads some keys' rows, heads first, which brings them into the cache side by side and not one after another. */
    public long fetch(int[] keys, int from, int to) {
        long sum = 0;
        for (int i = from; i < to; i++) {
            sum += rows[keys[i]][END];
        }
        for (int i = from; i < to; i++) {
            long[] row = rows[keys[i]];
            sum += row[(int) row[END] - 1] + row[(int) row[START] - 1] + row[(int) (row[START] + row[END]) / 2 - 1];
        }
        return sum;
    }

    public void removeFirst(int key, int count) {
        rows[key][START] += 2L * count;
    }

    void clear(int key) {
        allocatedBytes -= (long) (rows[key].length - HEADER) * Long.BYTES;
        rows[key] = UNUSED;
    }

    /** Notes that the key once had this many pairs elsewhere. */
    public void hasHeld(int key, long pairs) {
        if (pairs > rows[key][MOST_HELD]) {
            (rows[key] == UNUSED ? makeRoom(key) : rows[key])[MOST_HELD] = pairs;
        }
    }

    long mostHeld(int key) {
        return rows.length == 0 ? 0 : rows[key][MOST_HELD];
    }

    private long[] makeRoom(int key) {
        long[] old = rows[key];
        int used = 2 * size(key);
        long[] row = old;
        if (4L * used >= 3L * (old.length - HEADER)) {
            row = new long[(int) Math.min(Integer.MAX_VALUE, HEADER + used + 2 * (used / 4 + 1L))];
            row[MOST_HELD] = old[MOST_HELD];
            allocatedBytes += (long) (row.length - old.length) * Long.BYTES;
            rows[key] = row;
        }
        System.arraycopy(old, (int) old[START], row, HEADER, used);
        row[START] = HEADER;
        row[END] = (long) HEADER + used;
        return row;
    }

    public void copyFrom(Rows other) {
        for (int key = 0; key < rows.length; key++) {
            rows[key] = other.rows[key].length == HEADER ? UNUSED : other.rows[key].clone();
        }
        allocatedBytes = other.allocatedBytes;
    }

    public long heapBytes() {
        return allocatedBytes + 44L * rows.length;
    }
}
