package dev.ratelab.analysis.tune;

import dev.ratelab.model.Limits;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Attempt;
import dev.ratelab.policy.Gate;
import dev.ratelab.policy.Layer;
import dev.ratelab.sim.Setup;
import dev.ratelab.traffic.Traffic;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.PriorityQueue;

/** The requests that a rule matches, regrouped so that each key's lie together in time order. Threads share it. */
final class KeyedRequests {

    /** A key's requests run from its start to the next key's. */
    final int[] starts;

    final long[] timeNanos;

    /** What the rule charges, which is 0 for a free request. */
    final int[] cost;

    final int[] client;
    final byte[] kind;

    /** The keys whose requests differ in their client or their kind. */
    final BitSet mixed = new BitSet();

    /** The requests from {@code fromNanos} on, those that the rule does not match included. */
    final Sent sent = new Sent();

    final int smallestCost;
    final int largestCost;
    final long endNanos;

    KeyedRequests(Setup setup, int ruleIndex, byte[] kinds, long fromNanos, Progress progress) {
        IntArrayList counts = new IntArrayList();
        forEach(setup, ruleIndex, progress, (slot, attempt, charge) -> {
            if (attempt.timeNanos >= fromNanos) {
                sent.add(kinds[attempt.caller], slot != Layer.OUTSIDE);
            }
            if (slot >= counts.size()) {
                counts.size(slot + 1 + slot / 2);
            }
            if (slot != Layer.OUTSIDE) {
                counts.elements()[slot]++;
            }
        });
        // Keys that sent nothing are dropped, and each count becomes the place of that key's next request.
        starts = new int[(int) counts.intStream().filter(count -> count > 0).count() + 1];
        int[] next = counts.elements();
        for (int slot = 0, key = 0; slot < counts.size(); slot++) {
            if (next[slot] > 0) {
                starts[key + 1] = starts[key] + next[slot];
                next[slot] = starts[key++];
            }
        }
        int size = starts[keys()];
        timeNanos = new long[size];
        cost = new int[size];
        client = new int[size];
        kind = new byte[size];
        forEach(setup, ruleIndex, progress, (slot, attempt, charge) -> {
            if (slot != Layer.OUTSIDE) {
                int at = next[slot]++;
                timeNanos[at] = attempt.timeNanos;
                cost[at] = charge;
                client[at] = attempt.client;
                kind[at] = kinds[attempt.caller];
            }
        });
        IntSummaryStatistics costs = Arrays.stream(cost).summaryStatistics();
        smallestCost = size == 0 ? 1 : costs.getMin();
        largestCost = size == 0 ? 1 : costs.getMax();
        endNanos = setup.traffic().endNanos();
        for (int key = 0; key < keys(); key++) {
            mixed.set(key, differ(starts[key], starts[key + 1]));
        }
    }

    /** Whether the requests are known ahead, and the heap has room for this many copies of them. */
    static boolean canHold(Traffic traffic, int copies) {
        return traffic.crowds().isEmpty()
                && traffic.expected()
                        < Math.min(Limits.LOGGED_REQUESTS, Runtime.getRuntime().maxMemory() / 100 / copies);
    }

    private boolean differ(int from, int to) {
        int difference = 0;
        for (int i = from + 1; i < to; i++) {
            difference |= (client[i] ^ client[from]) | (kind[i] ^ kind[from]);
        }
        return difference != 0;
    }

    int keys() {
        return starts.length - 1;
    }

    /** A span that begins with one of a key's requests, and the room that the requests in it need. */
    record Span(long fromNanos, long need) {}

    /** The spans of this length that need the most room, one to a key, with the busiest first. */
    List<Span> busiest(long lengthNanos, int count) {
        PriorityQueue<Span> kept = new PriorityQueue<>(Comparator.comparingLong(Span::need));
        for (int key = 0; key < keys(); key++) {
            Span span = busiestOf(key, lengthNanos);
            if (kept.size() < count || span.need() > kept.element().need()) {
                kept.add(span);
            }
            if (kept.size() > count) {
                kept.remove();
            }
        }
        return kept.stream()
                .sorted(Comparator.comparingLong(span -> -span.need()))
                .toList();
    }

    private Span busiestOf(int key, long lengthNanos) {
        long held = 0;
        long most = 0;
        long fromNanos = 0;
        for (int first = starts[key], last = first; last < starts[key + 1]; held += cost[last++]) {
            while (timeNanos[last] - timeNanos[first] >= lengthNanos) {
                held -= cost[first++];
            }
            if (held + Math.max(1, cost[last]) > most) {
                most = held + Math.max(1, cost[last]);
                fromNanos = timeNanos[first];
            }
        }
        return new Span(fromNanos, most);
    }

    private interface Visitor {
        void visit(int slot, Attempt attempt, int charge);
    }

    private static void forEach(Setup setup, int ruleIndex, Progress progress, Visitor visitor) {
        Gate gate = new Gate(setup.bound());
        Layer layer = gate.layers().get(ruleIndex);
        boolean countsCost = layer.rule().countsCost();
        FirstAttempts.forEach(setup, progress, attempt -> {
            gate.route(attempt);
            visitor.visit(layer.slot(attempt), attempt, countsCost ? attempt.cost : (int) layer.cost(attempt));
        });
    }
}
