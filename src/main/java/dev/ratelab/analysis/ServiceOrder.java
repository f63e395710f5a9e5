package dev.ratelab.analysis;

import dev.ratelab.model.Durations;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;

/**
 * Passes served requests to a {@link PeakMeter} in order of service, some time after they were served. Sorting many at
 * once takes a fifth of the time that a heap takes to hand over each on the dot. Ties keep the order they came in.
 */
final class ServiceOrder {
    private static final int LEAST_BATCH = 4096;
    private static final int MOST_DIGIT_BITS = 11;

    private final PeakMeter meter;
    private final int[] places = new int[1 << MOST_DIGIT_BITS];

    // Pairs of time of service, and client with cost.
    private long[] waiting = {};
    private long[] due = {};
    private long[] spare = {};
    private int used;

    ServiceOrder(PeakMeter meter) {
        this.meter = meter;
    }

    /** A request is served at this time, which is now or later. */
    void add(long servedNanos, int client, int cost, long nowNanos) {
        if (used == 0 && servedNanos == nowNanos) {
            meter.serve(servedNanos, client, cost);
            return;
        }
        if (used == waiting.length) {
            passOn(nowNanos);
            waiting = LongArrays.ensureCapacity(waiting, Math.max(2 * LEAST_BATCH, Math.multiplyExact(2, used)), used);
        }
        waiting[used++] = servedNanos;
        waiting[used++] = (long) client << 32 | cost;
    }

    /** Passes on all that is served by this time. */
    void passOn(long nowNanos) {
        due = LongArrays.ensureCapacity(due, waiting.length, 0);
        int ready = 0;
        int left = 0;
        long firstNanos = Durations.NEVER;
        long lastNanos = 0;
        for (int at = 0; at < used; at += 2) {
            long nanos = waiting[at];
            long entry = waiting[at + 1];
            // Written to both and counted in one, because a branch would be wrong half the time.
            int later = (int) ((nowNanos - nanos) >>> 63);
            due[ready] = nanos;
            due[ready + 1] = entry;
            waiting[left] = nanos;
            waiting[left + 1] = entry;
            ready += 2 - 2 * later;
            left += 2 * later;
            firstNanos = Math.min(firstNanos, nanos);
            lastNanos = Math.max(lastNanos, nanos);
        }
        used = left;
        if (ready > 0) {
            sort(ready, firstNanos, Long.SIZE - Long.numberOfLeadingZeros(Math.min(nowNanos, lastNanos) - firstNanos));
        }
        for (int at = 0; at < ready; at += 2) {
            meter.serve(due[at], (int) (due[at + 1] >>> 32), (int) due[at + 1]);
        }
    }

    /** A radix sort on the bits in which the times differ. fastutil's are not stable, and take all 64. */
    private void sort(int length, long firstNanos, int bits) {
        spare = LongArrays.ensureCapacity(spare, due.length, 0);
        int passes = (bits + MOST_DIGIT_BITS - 1) / MOST_DIGIT_BITS;
        for (int pass = 0; pass < passes; pass++) {
            int digitBits = (bits + passes - 1) / passes;
            sortByDigit(length, firstNanos, pass * digitBits, (1 << digitBits) - 1);
        }
    }

    private void sortByDigit(int length, long firstNanos, int shift, int mask) {
        long[] from = due;
        long[] to = spare;
        Arrays.fill(places, 0, mask + 1, 0);
        for (int at = 0; at < length; at += 2) {
            places[(int) ((from[at] - firstNanos) >>> shift) & mask] += 2;
        }
        for (int digit = 0, place = 0; digit <= mask; digit++) {
            place += places[digit];
            places[digit] = place - places[digit];
        }
        for (int at = 0; at < length; at += 2) {
            int digit = (int) ((from[at] - firstNanos) >>> shift) & mask;
            int place = places[digit];
            places[digit] = place + 2;
            to[place] = from[at];
            to[place + 1] = from[at + 1];
        }
        due = to;
        spare = from;
    }
}
