package dev.ratelab.limiter;

import java.util.Arrays;

/** For each key, the permits that each of its last few segments holds. A permit returns when its segment drops out. */
abstract sealed class SegmentCounts {
    /** Up to here a ring takes no more room than a row. */
    private static final int MOST_IN_A_RING = 14;

    final int segments;

    private SegmentCounts(int segments) {
        this.segments = segments;
    }

    static SegmentCounts of(int segments, int keys) {
        SegmentCounts counts = segments <= MOST_IN_A_RING ? new Ring(segments) : new Sparse(segments);
        counts.growTo(keys);
        return counts;
    }

    /** The permits that are still held once this many more segments have begun. */
    abstract long heldAfter(int key, long begun);

    /** Begins this many segments, which may be none. */
    abstract void begin(int key, long begun);

    /** Adds a permit, or none, to the newest segment. */
    abstract void add(int key, int permits);

    /** Reads some keys' counts, which brings them into the cache side by side. */
    abstract long fetch(int[] keys, int from, int to);

    abstract void growTo(int keys);

    abstract void copyFrom(SegmentCounts other);

    abstract long heapBytes();

    /** How many segments must begin, at least one, before no more than this many permits are held. */
    final int segmentsUntil(int key, long held) {
        int low = 1;
        // The first is tried first, since a busy key gets something back from every segment.
        for (int high = segments, middle = 1; low < high; middle = (low + high) >>> 1) {
            if (heldAfter(key, middle) <= held) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    /** Per key: its running total, which place of the ring is the oldest, and the total as each segment began. */
    private static final class Ring extends SegmentCounts {
        private static final int TOTAL = 0;
        private static final int OLDEST = 1;
        private static final int RING = 2;
        private static final int CACHED = 1 << 17;

        private final int width;
        private int[] totals = {};

        Ring(int segments) {
            super(segments);
            width = RING + segments;
        }

        private int wrapped(int place) {
            return place - (segments & (segments - 1 - place) >> 31);
        }

        @Override
        long heldAfter(int key, long begun) {
            int at = key * width;
            return begun >= segments
                    ? 0
                    : totals[at + TOTAL] - totals[at + RING + wrapped(totals[at + OLDEST] + (int) begun)];
        }

        @Override
        void begin(int key, long begun) {
            for (long more = Math.min(begun, segments); more > 1; more--) {
                begin(key, 1);
            }
            // Whether it is one or none cannot be predicted.
            int at = key * width;
            int any = (int) (-begun >>> 63);
            int oldest = totals[at + OLDEST];
            totals[at + RING + oldest] += any * (totals[at + TOTAL] - totals[at + RING + oldest]);
            totals[at + OLDEST] = wrapped(oldest + any);
        }

        @Override
        void add(int key, int permits) {
            totals[key * width + TOTAL] += permits;
        }

        @Override
        long fetch(int[] keys, int from, int to) {
            long sum = 0;
            for (int i = from; i < to && totals.length > CACHED; i++) {
                sum += totals[keys[i] * width];
            }
            return sum;
        }

        @Override
        void growTo(int keys) {
            totals = Arrays.copyOf(totals, Math.multiplyExact(keys, width));
        }

        @Override
        void copyFrom(SegmentCounts other) {
            totals = ((Ring) other).totals.clone();
        }

        @Override
        long heapBytes() {
            return (long) totals.length * Integer.BYTES;
        }
    }

    /** Per key: its running total and its newest segment's number, and a row of those two for each segment with a permit. */
    private static final class Sparse extends SegmentCounts {
        private final Rows rows = new Rows(0);
        private long[] totals = {};
        private long[] newest = {};

        Sparse(int segments) {
            super(segments);
        }

        @Override
        long heldAfter(int key, long begun) {
            int returned = rows.countFirstUpTo(key, newest[key] + begun - segments);
            return returned == rows.size(key) ? 0 : totals[key] - rows.second(key, returned);
        }

        @Override
        void begin(int key, long begun) {
            if (begun > 0 && rows.size(key) > 0) {
                newest[key] += begun;
                rows.removeFirst(key, rows.countFirstUpTo(key, newest[key] - segments));
            }
        }

        @Override
        void add(int key, int permits) {
            int size = rows.size(key);
            if (permits > 0 && (size == 0 || rows.first(key, size - 1) != newest[key])) {
                rows.addLast(key, newest[key], totals[key]);
            }
            totals[key] += permits;
        }

        @Override
        long fetch(int[] keys, int from, int to) {
            return rows.fetch(keys, from, to);
        }

        @Override
        void growTo(int keys) {
            rows.growTo(keys);
            totals = Arrays.copyOf(totals, keys);
            newest = Arrays.copyOf(newest, keys);
        }

        @Override
        void copyFrom(SegmentCounts other) {
            Sparse sparse = (Sparse) other;
            rows.copyFrom(sparse.rows);
            totals = sparse.totals.clone();
            newest = sparse.newest.clone();
        }

        @Override
        long heapBytes() {
            return rows.heapBytes() + 2L * totals.length * Long.BYTES;
        }
    }
}
