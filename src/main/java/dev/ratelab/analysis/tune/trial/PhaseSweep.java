package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.Textbook;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.model.Spec;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;

/**
 * The exact worst losses of a lone fixed window over every phase of the clock, where all requests cost the same.
 *
 * <p>If n requests fit a window, a request is rejected exactly when no edge lies between it and the nth before it. So
 * as the edges move through one window's length, its fate changes only where they pass those two requests.
 */
final class PhaseSweep {
    private final RequestsByKey requests;
    private final long windowNanos;
    private final long fitting;
    private final long fromNanos;
    private final LossCounts losses = new LossCounts();
    private final Int2IntOpenHashMap lostByClient = new Int2IntOpenHashMap();

    /** Where in the window each change lies. */
    private final LongArrayList phasesNanos = new LongArrayList();

    /** The index of the request that each change lets pass. For one that it rejects, the complement of the index. */
    private final LongArrayList changes = new LongArrayList();

    private PhaseSweep(RequestsByKey requests, Spec<Algorithm> limiter, long fromNanos) {
        this.requests = requests;
        this.fromNanos = fromNanos;
        windowNanos = limiter.settings().get(Algorithm.WINDOW);
        fitting = Evaluator.amount(limiter) / requests.largestCost;
    }

    static boolean suits(Spec<Algorithm> limiter) {
        return limiter.type() instanceof FixedWindow && Textbook.forgets(limiter);
    }

    /** A {@link Trial}'s values, each at its own worst phase. Only requests from {@code fromNanos} on are counted. */
    static double[] measure(RequestsByKey requests, Spec<Algorithm> limiter, long fromNanos) {
        PhaseSweep sweep = new PhaseSweep(requests, limiter, fromNanos);
        for (int key = 0; key < requests.keys(); key++) {
            if (requests.starts[key + 1] - requests.starts[key] > sweep.fitting) {
                sweep.listChanges(requests.starts[key], requests.starts[key + 1], requests.mixed.get(key));
            }
        }
        return sweep.worst();
    }

    /** Also counts the losses with an edge at time zero, which the sweep starts from. */
    private void listChanges(int from, int to, boolean mixed) {
        int n = (int) fitting;
        for (int i = from; i < to; i++) {
            boolean atRisk = i - from >= n && atRisk(i, n);
            boolean laterAtRisk = to - i > n && atRisk(i + n, n);
            if (!atRisk && !laterAtRisk) {
                continue;
            }
            long phaseNanos = requests.timeNanos[i] % windowNanos;
            if (atRisk && phaseNanos >= requests.timeNanos[i] - requests.timeNanos[i - n]) {
                reject(i);
            }
            // One loss in place of another changes no figure, if the two requests are alike.
            boolean cancels = atRisk && laterAtRisk && !mixed;
            if (atRisk && !cancels) {
                phasesNanos.add(phaseNanos);
                changes.add(~i);
            }
            if (laterAtRisk && !cancels) {
                phasesNanos.add(phaseNanos);
                changes.add(i + n);
            }
        }
    }

    /** Whether some phase rejects the request. */
    private boolean atRisk(int index, int n) {
        long nanos = requests.timeNanos[index];
        return nanos - requests.timeNanos[index - n] < windowNanos && nanos >= fromNanos;
    }

    private double[] worst() {
        // At one phase the rejections sort first, so no count goes below zero.
        LongArrays.radixSort(phasesNanos.elements(), changes.elements(), 0, changes.size());
        double[] worst = losses.values(requests.sent);
        for (int i = 0; i < changes.size(); i++) {
            int change = (int) changes.getLong(i);
            if (change < 0) {
                reject(~change);
            } else {
                int client = requests.client[change];
                losses.remove(client, requests.kind[change], lostByClient.addTo(client, -1) == 1);
            }
            if (i + 1 == changes.size() || phasesNanos.getLong(i + 1) != phasesNanos.getLong(i)) {
                worst = Trial.worse(worst, losses.values(requests.sent));
            }
        }
        return worst;
    }

    private void reject(int index) {
        losses.add(requests.client[index], requests.kind[index], 1);
        lostByClient.addTo(requests.client[index], 1);
    }
}
