package dev.ratelab.limiter.window;

import dev.ratelab.model.LongRing;

/**
 * Every key's log entries in one queue, in order of expiry. That is enough to decide, and is read and written from end
 * to end, where a row for each key misses the cache at every request. It cannot say when one key's entries expire.
 */
final class SharedLog {
    /** Pairs of expiry, and key with cost. */
    private final LongRing entries = new LongRing();

    /** Per key: the cost that counts; and the most entries it has held, with those it holds in the low half. */
    private final long[] counts;

    /** Takes one entry. */
    interface Sink {
        void take(int key, int cost, long expiryNanos);
    }

    SharedLog(int keys) {
        counts = new long[2 * keys];
    }

    int size() {
        return entries.size() / 2;
    }

    /** The cost that counts for a key at this time, which never goes back. */
    long used(int key, long nowNanos) {
        while (!entries.isEmpty() && entries.first() <= nowNanos) {
            entries.removeFirst();
            long entry = entries.removeFirst();
            int at = 2 * (int) (entry >>> 32);
            counts[at] -= (int) entry;
            counts[at + 1]--;
        }
        return counts[2 * key];
    }

    void add(int key, int cost, long expiryNanos) {
        entries.addLast(expiryNanos);
        entries.addLast((long) key << 32 | cost);
        counts[2 * key] += cost;
        int held = (int) counts[2 * key + 1] + 1;
        counts[2 * key + 1] = (long) Math.max(held, mostHeld(key)) << 32 | held;
    }

    int mostHeld(int key) {
        return (int) (counts[2 * key + 1] >>> 32);
    }

    /** Hands over every entry, oldest first. Only {@link #mostHeld} means anything afterwards. */
    void drainTo(Sink sink) {
        while (!entries.isEmpty()) {
            long expiryNanos = entries.removeFirst();
            long entry = entries.removeFirst();
            sink.take((int) (entry >>> 32), (int) entry, expiryNanos);
        }
    }

    SharedLog copy() {
        SharedLog copy = new SharedLog(counts.length / 2);
        System.arraycopy(counts, 0, copy.counts, 0, counts.length);
        copy.entries.copyFrom(entries);
        return copy;
    }

    long heapBytes() {
        return (counts.length + 2L * Integer.highestOneBit(entries.size())) * Long.BYTES;
    }
}
