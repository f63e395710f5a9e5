package dev.ratelab.analysis.tune.trial;

import dev.ratelab.model.ExactMath;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * The place of a window's edge at which one key needs the most room, if none of its requests is rejected.
 *
 * @param need the smallest limit that has room for all of that key's requests at every phase
 */
record WorstEdge(long nanos, long need) {
    /**
     * The worst edges of the {@code count} keys that need the most, highest first. A sliding counter's window is
     * weighted.
     */
    static List<WorstEdge> of(RequestsByKey requests, long windowNanos, boolean weighted, int count) {
        long[] costBefore = new long[requests.cost.length + 1];
        for (int i = 0; i < requests.cost.length; i++) {
            costBefore[i + 1] = costBefore[i] + requests.cost[i];
        }
        Finder finder = new Finder(requests, costBefore, windowNanos);
        PriorityQueue<WorstEdge> kept = new PriorityQueue<>(Comparator.comparingLong(WorstEdge::need));
        for (int key = 0; key < requests.keys(); key++) {
            int from = requests.starts[key];
            int to = requests.starts[key + 1];
            WorstEdge toBeat =
                    new WorstEdge(0, kept.size() < count ? 0 : kept.element().need());
            WorstEdge edge = finder.plain(from, to, toBeat);
            if (weighted) {
                // The weighted estimate grows as the edge moves later, until a request leaves this window or the
                // previous one. So the worst edge is at a request, or one window after it.
                edge = finder.weighted(from, to, windowNanos, finder.weighted(from, to, 0, edge));
            }
            if (edge.need() > toBeat.need()) {
                kept.add(edge);
            }
            if (kept.size() > count) {
                kept.remove();
            }
        }
        return kept.stream()
                .sorted(Comparator.comparingLong(edge -> -edge.need()))
                .toList();
    }

    /** Each search takes one key's requests, and returns {@code toBeat} unless it finds a worse edge. */
    private static final class Finder {
        private final RequestsByKey requests;
        private final long[] timeNanos;
        private final long[] costBefore;
        private final long windowNanos;

        Finder(RequestsByKey requests, long[] costBefore, long windowNanos) {
            this.requests = requests;
            this.costBefore = costBefore;
            this.windowNanos = windowNanos;
            timeNanos = requests.timeNanos;
        }

        /** The room that these requests need together. If the last one is free, it still needs room for 1. */
        private long need(int first, int last) {
            return costBefore[last] - costBefore[first] + Math.max(1, requests.cost[last]);
        }

        WorstEdge plain(int from, int to, WorstEdge toBeat) {
            WorstEdge worst = toBeat;
            for (int first = from, last = from; last < to; last++) {
                while (timeNanos[last] - timeNanos[first] >= windowNanos) {
                    first++;
                }
                if (need(first, last) > worst.need()) {
                    worst = new WorstEdge(timeNanos[first], need(first, last));
                }
            }
            return worst;
        }

        /** Tries an edge this long after each request. */
        WorstEdge weighted(int from, int to, long afterNanos, WorstEdge toBeat) {
            WorstEdge worst = toBeat;
            for (int previous = from, current = from, i = from; i < to; i++) {
                long edgeNanos = timeNanos[i] + afterNanos;
                while (current < to && timeNanos[current] < edgeNanos) {
                    current++;
                }
                while (timeNanos[previous] < edgeNanos - windowNanos) {
                    previous++;
                }
                for (long last = current; last < to && timeNanos[(int) last] - edgeNanos < windowNanos; ) {
                    long coveredNanos = edgeNanos + windowNanos - timeNanos[(int) last];
                    long need = need(current, (int) last)
                            + ExactMath.mulDiv(costBefore[current] - costBefore[previous], coveredNanos, windowNanos);
                    worst = need > worst.need() ? new WorstEdge(edgeNanos, need) : worst;
                    // No request adds more than the largest cost, so the next few cannot be worse and are skipped.
                    last += 1 + (worst.need() - need) / Math.max(1, requests.largestCost);
                }
            }
            return worst;
        }
    }
}
