package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Rows;
import dev.ratelab.model.ExactMath;
import java.util.Arrays;

/** For each key, the permits that each of its last few segments holds. A permit returns when its segment drops out. */
abstract sealed class SegmentCounts {
    /** Up to here a ring takes no more room than a busy key's row. */
    private static final int SHORT_RING = 14;

    private static final int FEW_KEYS = 1 << 16;
    private static final int CACHED_KEYS = 1 << 15;

    final int segments;

    /** One for each key. Each kind has its own use for it. */
    long[] words = {};

    private SegmentCounts(int segments) {
        this.segments = segments;
    }

    /** The quickest kind that can hold such a window. */
    static SegmentCounts of(int segments, long limit, Limiter.Context context) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(limit);
        boolean ringFits =
                segments <= SHORT_RING || (segments < Long.SIZE && context.keys() <= FEW_KEYS && !context.grows());
        SegmentCounts counts = bits * segments < Long.SIZE
                ? new Packed(segments, bits)
                : ringFits ? new Ring(segments) : new Sparse(segments);
        counts.growTo(context.keys());
        return counts;
    }

    /** The permits that are still held once this many more segments have begun. */
    abstract long heldAfter(int key, long begun);

    /** Begins this many segments, gives the newest what fits of the wanted permits, and returns how many that is. */
    abstract int take(int key, long begun, long limit, int wanted);

    final void clear(int key) {
        take(key, segments, 0, 0);
    }

    /** How many segments have begun since the oldest that holds a permit. There must be one. */
    abstract long oldestAge(int key);

    abstract long youngestAge(int key);

    /** Reads some keys' counts, which brings them into the cache side by side. */
    long fetch(int[] keys, int from, int to) {
        long sum = 0;
        for (int i = from; i < to && words.length > CACHED_KEYS; i++) {
            sum += heldAfter(keys[i], 0);
        }
        return sum;
    }

    void growTo(int keys) {
        words = Arrays.copyOf(words, keys);
    }

    void copyFrom(SegmentCounts other) {
        words = other.words.clone();
    }

    long heapBytes() {
        return (long) words.length * Long.BYTES;
    }

    private static int highestBit(long word) {
        return Long.SIZE - 1 - Long.numberOfLeadingZeros(word | 1);
    }

    /** The word has a field for each segment's count, with the newest lowest. */
    private static final class Packed extends SegmentCounts {
        private final int bits;
        private final long everyField;

        /** Multiplying by this adds up the fields in a word's top bits. */
        private final long summing;

        Packed(int segments, int bits) {
            super(segments);
            this.bits = bits;
            everyField = (1L << (segments * bits)) - 1;
            summing = (everyField / ((1L << bits) - 1)) << (Long.SIZE - segments * bits);
        }

        private long after(int key, long begun) {
            return (words[key] << (ExactMath.min(begun, segments) * bits)) & everyField;
        }

        private long sum(long word) {
            return (word * summing) >>> (Long.SIZE - bits);
        }

        @Override
        long heldAfter(int key, long begun) {
            return sum(after(key, begun));
        }

        @Override
        int take(int key, long begun, long limit, int wanted) {
            long word = after(key, begun);
            int taken = (int) ExactMath.min(limit - sum(word), wanted);
            words[key] = word + taken;
            return taken;
        }

        @Override
        long oldestAge(int key) {
            return highestBit(words[key]) / bits;
        }

        @Override
        long youngestAge(int key) {
            return Long.numberOfTrailingZeros(words[key]) / bits;
        }
    }

    /**
     * The word has a bit for the age of each segment that holds a permit. With it go the key's running total, the newest
     * segment's place in a ring, and in that ring the total as each segment began.
     */
    private static final class Ring extends SegmentCounts {
        private static final int TOTAL = 0;
        private static final int NEWEST = 1;
        private static final int RING = 2;

        private final int width;
        private final long everyAge;
        private int[] totals = {};

        Ring(int segments) {
            super(segments);
            width = RING + segments;
            everyAge = (1L << segments) - 1;
        }

        private int wrapped(int place) {
            return place - (segments & (segments - 1 - place) >> 31);
        }

        private int held(int at, int newest, long ages) {
            int since = totals[at + TOTAL] - totals[at + RING + wrapped(newest + segments - highestBit(ages))];
            return since & (int) (-ages >> 63);
        }

        @Override
        long heldAfter(int key, long begun) {
            return held(
                    key * width, totals[key * width + NEWEST], words[key] & (everyAge >> Math.min(begun, segments)));
        }

        @Override
        int take(int key, long begun, long limit, int wanted) {
            int at = key * width;
            int shift = (int) ExactMath.min(begun, segments);
            long ages = (words[key] << shift) & everyAge;
            int newest = wrapped(totals[at + NEWEST] + shift);
            int taken = (int) ExactMath.min(limit - held(at, newest, ages), wanted);
            // A segment without a permit begins anew.
            totals[at + RING + newest] += (((int) ages & 1) - 1) & (totals[at + TOTAL] - totals[at + RING + newest]);
            totals[at + NEWEST] = newest;
            totals[at + TOTAL] += taken;
            words[key] = ages | -taken >>> 31;
            return taken;
        }

        @Override
        long oldestAge(int key) {
            return highestBit(words[key]);
        }

        @Override
        long youngestAge(int key) {
            return Long.numberOfTrailingZeros(words[key]);
        }

        @Override
        void growTo(int keys) {
            super.growTo(keys);
            totals = Arrays.copyOf(totals, Math.multiplyExact(keys, width));
        }

        @Override
        void copyFrom(SegmentCounts other) {
            super.copyFrom(other);
            totals = ((Ring) other).totals.clone();
        }

        @Override
        long heapBytes() {
            return super.heapBytes() + (long) totals.length * Integer.BYTES;
        }
    }

    /** The word is the newest segment's number. A key has a row of that and its running total for each segment with a permit. */
    private static final class Sparse extends SegmentCounts {
        private final Rows rows = new Rows(0);
        private long[] totals = {};

        Sparse(int segments) {
            super(segments);
        }

        @Override
        long heldAfter(int key, long begun) {
            int returned = rows.countFirstUpTo(key, words[key] + begun - segments);
            return returned == rows.size(key) ? 0 : totals[key] - rows.second(key, returned);
        }

        @Override
        int take(int key, long begun, long limit, int wanted) {
            if (begun > 0 && rows.size(key) > 0) {
                words[key] += begun;
                rows.removeFirst(key, rows.countFirstUpTo(key, words[key] - segments));
            }
            int permits = (int) Math.min(limit - heldAfter(key, 0), wanted);
            int size = rows.size(key);
            if (permits > 0 && (size == 0 || rows.first(key, size - 1) != words[key])) {
                rows.addLast(key, words[key], totals[key]);
            }
            totals[key] += permits;
            return permits;
        }

        @Override
        long oldestAge(int key) {
            return words[key] - rows.first(key, 0);
        }

        @Override
        long youngestAge(int key) {
            return words[key] - rows.first(key, rows.size(key) - 1);
        }

        @Override
        long fetch(int[] keys, int from, int to) {
            return rows.fetch(keys, from, to);
        }

        @Override
        void growTo(int keys) {
            super.growTo(keys);
            rows.growTo(keys);
            totals = Arrays.copyOf(totals, keys);
        }

        @Override
        void copyFrom(SegmentCounts other) {
            super.copyFrom(other);
            Sparse sparse = (Sparse) other;
            rows.copyFrom(sparse.rows);
            totals = sparse.totals.clone();
        }

        @Override
        long heapBytes() {
            return super.heapBytes() + rows.heapBytes() + (long) totals.length * Long.BYTES;
        }
    }
}
