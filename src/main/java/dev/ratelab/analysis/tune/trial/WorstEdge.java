package dev.ratelab.analysis.tune.trial;

import dev.ratelab.model.ExactMath;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Finds the place of a window's edge at which a key needs the most room, if none of its requests is rejected. */
final class WorstEdge {
    /** The need is the smallest limit that has room for all of one key's requests at every phase. */
    record Edge(long nanos, long need) {}

    private final RequestsByKey requests;
    private final long[] timeNanos;
    private final long[] costBefore;
    private final long windowNanos;

    /** The worst edge so far for the key that is being searched, or the need that this key has to beat. */
    private Edge worst = new Edge(0, 0);

    private WorstEdge(RequestsByKey requests, long windowNanos) {
        this.requests = requests;
        this.windowNanos = windowNanos;
        timeNanos = requests.timeNanos;
        costBefore = new long[timeNanos.length + 1];
        Arrays.setAll(costBefore, i -> i == 0 ? 0 : costBefore[i - 1] + requests.cost[i - 1]);
    }

    /** The worst edges of the keys that need the most, highest first. A sliding counter's window is weighted. */
    static List<Edge> of(RequestsByKey requests, long windowNanos, boolean weighted, int count) {
        WorstEdge search = new WorstEdge(requests, windowNanos);
        PriorityQueue<Edge> kept = new PriorityQueue<>(Comparator.comparingLong(Edge::need));
        for (int key = 0; key < requests.keys(); key++) {
            long toBeat = kept.size() < count ? 0 : kept.element().need();
            search.worst = new Edge(0, toBeat);
            search.plain(requests.starts[key], requests.starts[key + 1]);
            if (weighted) {
                // The weighted estimate grows as the edge moves later, until a request leaves this window or the
                // previous one. So the worst edge is at a request, or one window after it.
                search.weighted(requests.starts[key], requests.starts[key + 1], 0);
                search.weighted(requests.starts[key], requests.starts[key + 1], windowNanos);
            }
            if (search.worst.need() > toBeat && kept.add(search.worst) && kept.size() > count) {
                kept.remove();
            }
        }
        return kept.stream()
                .sorted(Comparator.comparingLong(edge -> -edge.need()))
                .toList();
    }

    /** The room that these requests need together. If the last one is free, it still needs room for 1. */
    private long need(int first, int last) {
        return costBefore[last] - costBefore[first] + Math.max(1, requests.cost[last]);
    }

    private void plain(int from, int to) {
        for (int first = from, last = from; last < to; last++) {
            while (timeNanos[last] - timeNanos[first] >= windowNanos) {
                first++;
            }
            worst = need(first, last) > worst.need() ? new Edge(timeNanos[first], need(first, last)) : worst;
        }
    }

    /** Tries an edge this long after each request. */
    private void weighted(int from, int to, long afterNanos) {
        for (int previous = from, current = from, i = from; i < to; i++) {
            long edgeNanos = timeNanos[i] + afterNanos;
            while (current < to && timeNanos[current] < edgeNanos) {
                current++;
            }
            while (timeNanos[previous] < edgeNanos - windowNanos) {
                previous++;
            }
            long previousCost = costBefore[current] - costBefore[previous];
            for (long last = current; last < to && timeNanos[(int) last] - edgeNanos < windowNanos; ) {
                long coveredNanos = edgeNanos + windowNanos - timeNanos[(int) last];
                long need = need(current, (int) last) + ExactMath.mulDiv(previousCost, coveredNanos, windowNanos);
                worst = need > worst.need() ? new Edge(edgeNanos, need) : worst;
                // No request adds more than the largest cost, so the next few cannot be worse and are skipped.
                last += 1 + (worst.need() - need) / Math.max(1, requests.largestCost);
            }
        }
    }
}
