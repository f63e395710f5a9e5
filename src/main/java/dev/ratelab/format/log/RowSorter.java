package dev.ratelab.format.log;

import dev.ratelab.traffic.LogRows;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;

/** A stable merge sort of a log's columns by time. It moves only what overlaps, since logs are nearly in order. */
final class RowSorter {
    private final long[] times;
    private final int[] order;
    private long[] spareTimes = {};
    private int[] spareOrder = {};

    private RowSorter(long[] times, int[] order) {
        this.times = times;
        this.order = order;
    }

    static void sort(LogRows rows) {
        long[] times = rows.timeNanos();
        int sorted = 1;
        while (sorted < times.length && times[sorted - 1] <= times[sorted]) {
            sorted++;
        }
        if (sorted < times.length) {
            int[] order = new int[times.length];
            for (int row = 0; row < order.length; row++) {
                order[row] = row;
            }
            new RowSorter(times, order).sort(0, times.length);
            rearrange(rows, order);
        }
    }

    private void sort(int from, int to) {
        int middle = (from + to) >>> 1;
        if (middle == from) {
            return;
        }
        sort(from, middle);
        sort(middle, to);
        int first = middle;
        while (first > from && times[first - 1] > times[middle]) {
            first--;
        }
        if (first < middle) {
            merge(first, middle, to);
        }
    }

    private void merge(int from, int middle, int to) {
        int count = middle - from;
        if (spareTimes.length < count) {
            int room = Math.min(2 * count, times.length / 2);
            spareTimes = new long[room];
            spareOrder = new int[room];
        }
        System.arraycopy(times, from, spareTimes, 0, count);
        System.arraycopy(order, from, spareOrder, 0, count);
        for (int left = 0, right = middle, at = from; left < count; at++) {
            if (right < to && times[right] < spareTimes[left]) {
                times[at] = times[right];
                order[at] = order[right++];
            } else {
                times[at] = spareTimes[left];
                order[at] = spareOrder[left++];
            }
        }
    }

    /** Follows each cycle of the permutation, which needs no second copy of a column. */
    private static void rearrange(LogRows rows, int[] order) {
        int[] cost = rows.cost();
        long[] durations = rows.durationNanos();
        for (int first = 0; first < order.length; first++) {
            int at = first;
            for (int source = order[at]; source != first; source = order[at]) {
                IntArrays.swap(rows.caller(), at, source);
                IntArrays.swap(rows.call(), at, source);
                if (cost != null) {
                    IntArrays.swap(cost, at, source);
                }
                if (durations != null) {
                    LongArrays.swap(durations, at, source);
                }
                order[at] = at;
                at = source;
            }
            order[at] = at;
        }
    }
}
