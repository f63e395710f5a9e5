package dev.ratelab.analysis;

import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;

/**
 * Passes served requests to a {@link PeakMeter} in order of service, some time after they were served. They wait in the
 * pages of a calendar, and a page is sorted when its time is over. That takes a tenth of the time that a heap takes to
 * hand over each on the dot. Ties keep the order they came in.
 */
final class ServiceOrder {
    private static final int PAGES = 64;

    /** With fewer waiting, pages are widened sooner than sorted. */
    private static final int LEAST_WAITING = 256 * PAGES;

    /** Where all are served at one instant, each page in turn grows to hold them all, and must not stay so large. */
    private static final int MOST_SHARES_KEPT = 16;

    private static final int MOST_DIGIT_BITS = 12;

    private final PeakMeter meter;
    private final int[] places = new int[1 << MOST_DIGIT_BITS];

    /** Pairs of time of service, and client with cost. The pages form a ring. */
    private long[][] pages = new long[PAGES][0];

    private int[] used = new int[PAGES];
    private long[] spare = {};

    /** A page covers two to the power of this many nanoseconds. */
    private int pageBits;

    private long firstPage;
    private int waiting;
    private int mostWaiting = 4 * LEAST_WAITING;

    ServiceOrder(PeakMeter meter) {
        this.meter = meter;
    }

    /** A request is served at this time, which is now or later. */
    void add(long servedNanos, int client, int cost, long nowNanos) {
        if (waiting == 0 && servedNanos == nowNanos) {
            meter.serve(servedNanos, client, cost);
            return;
        }
        if ((servedNanos >> pageBits) - firstPage >= PAGES || waiting == mostWaiting) {
            makeRoom(servedNanos, nowNanos);
        }
        file(servedNanos, (long) client << 32 | cost);
        waiting++;
    }

    private void file(long servedNanos, long entry) {
        int page = (int) (servedNanos >> pageBits) & (PAGES - 1);
        int at = used[page];
        if (at == pages[page].length) {
            pages[page] = LongArrays.ensureCapacity(pages[page], Math.max(2, Math.multiplyExact(2, at)));
        }
        pages[page][at] = servedNanos;
        pages[page][at + 1] = entry;
        used[page] = at + 2;
    }

    private void makeRoom(long servedNanos, long nowNanos) {
        if (waiting == 0 || waiting >= LEAST_WAITING) {
            passOn((nowNanos >> pageBits << pageBits) - 1);
            firstPage = nowNanos >> pageBits;
        }
        if (waiting > mostWaiting / 4 * 3) {
            // The present page may be so wide that most of what it holds is long served.
            passOn(nowNanos);
            firstPage = nowNanos >> pageBits;
            mostWaiting = Math.max(mostWaiting, Math.multiplyExact(2, waiting));
        }
        while ((servedNanos >> pageBits) - firstPage >= PAGES) {
            widen();
        }
    }

    private void widen() {
        long[][] narrow = pages;
        int[] lengths = used;
        pages = new long[PAGES][0];
        used = new int[PAGES];
        pageBits++;
        firstPage >>= 1;
        for (int page = 0; page < PAGES; page++) {
            for (int at = 0; at < lengths[page]; at += 2) {
                file(narrow[page][at], narrow[page][at + 1]);
            }
        }
    }

    /** Passes on all that is served by this time. */
    void passOn(long nowNanos) {
        long lastPage = nowNanos >> pageBits;
        for (long number = firstPage; number <= lastPage && waiting > 0; number++) {
            int page = (int) number & (PAGES - 1);
            sort(page);
            long[] sorted = pages[page];
            int at = 0;
            for (; at < used[page] && sorted[at] <= nowNanos; at += 2) {
                meter.serve(sorted[at], (int) (sorted[at + 1] >>> 32), (int) sorted[at + 1]);
            }
            used[page] -= at;
            waiting -= at / 2;
            System.arraycopy(sorted, at, sorted, 0, used[page]);
            if (used[page] == 0 && sorted.length > mostWaiting / PAGES * MOST_SHARES_KEPT) {
                pages[page] = LongArrays.EMPTY_ARRAY;
            }
        }
    }

    /** A radix sort on the bits in which a page's times differ. fastutil's are not stable, and take all 64. */
    private void sort(int page) {
        int passes = used[page] <= 2 ? 0 : (pageBits + MOST_DIGIT_BITS - 1) / MOST_DIGIT_BITS;
        for (int pass = 0; pass < passes; pass++) {
            int digitBits = (pageBits + passes - 1) / passes;
            long[] from = pages[page];
            pages[page] = LongArrays.ensureCapacity(spare, used[page], 0);
            sortByDigit(from, pages[page], used[page], pass * digitBits, (1 << digitBits) - 1);
            spare = from;
        }
    }

    private void sortByDigit(long[] from, long[] to, int length, int shift, int mask) {
        Arrays.fill(places, 0, mask + 1, 0);
        for (int at = 0; at < length; at += 2) {
            places[(int) (from[at] >>> shift) & mask] += 2;
        }
        for (int digit = 0, place = 0; digit <= mask; digit++) {
            place += places[digit];
            places[digit] = place - places[digit];
        }
        for (int at = 0; at < length; at += 2) {
            int digit = (int) (from[at] >>> shift) & mask;
            int place = places[digit];
            places[digit] = place + 2;
            to[place] = from[at];
            to[place + 1] = from[at + 1];
        }
    }
}
