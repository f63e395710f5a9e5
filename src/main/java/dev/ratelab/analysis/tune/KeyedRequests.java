package dev.ratelab.analysis.tune;

import dev.ratelab.model.Progress;
import dev.ratelab.model.Requests;
import dev.ratelab.policy.Attempt;
import dev.ratelab.policy.Gate;
import dev.ratelab.policy.Layer;
import dev.ratelab.sim.Setup;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.BitSet;

/** The requests that a lone rule meets, regrouped so that each key's lie together in time order. Threads share it. */
final class KeyedRequests {

    /** A key's requests run from its start to the next key's. */
    final int[] starts;

    final long[] timeNanos;
    final int[] cost;
    final int[] client;
    final byte[] kind;

    /** The keys whose requests differ in their client or their kind. */
    final BitSet mixed = new BitSet();

    /** How many requests each kind of caller sent, those that the rule does not meet included. */
    final long[] sent = new long[Losses.KINDS];

    final int largestCost;
    final long endNanos;

    KeyedRequests(Setup setup, byte[] kinds, Progress progress) {
        IntArrayList counts = new IntArrayList();
        forEach(setup, progress, (slot, attempt) -> {
            sent[kinds[attempt.caller]]++;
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
        forEach(setup, progress, (slot, attempt) -> {
            if (slot != Layer.OUTSIDE) {
                int at = next[slot]++;
                timeNanos[at] = attempt.timeNanos;
                cost[at] = attempt.cost;
                client[at] = attempt.client;
                kind[at] = kinds[attempt.caller];
            }
        });
        largestCost = Arrays.stream(cost).max().orElse(1);
        endNanos = setup.traffic().endNanos();
        for (int key = 0; key < keys(); key++) {
            mixed.set(key, differ(starts[key], starts[key + 1]));
        }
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

    private interface Visitor {
        void visit(int slot, Attempt attempt);
    }

    private static void forEach(Setup setup, Progress progress, Visitor visitor) {
        Gate gate = new Gate(setup.bound());
        Layer layer = gate.layers().get(0);
        Attempt attempt = new Attempt();
        for (Requests block : setup.traffic().blocks()) {
            visit(block, gate, layer, attempt, visitor);
            progress.advanced(block.size);
        }
    }

    private static void visit(Requests block, Gate gate, Layer layer, Attempt attempt, Visitor visitor) {
        for (int row = 0; row < block.size; row++) {
            attempt.timeNanos = block.timeNanos[row];
            attempt.client = block.client[row];
            attempt.caller = block.caller[row];
            attempt.call = block.call[row];
            attempt.cost = block.cost[row];
            // A rule may charge a cost of its own.
            attempt.cost = (int) layer.cost(attempt);
            gate.route(attempt);
            visitor.visit(layer.slot(attempt), attempt);
        }
    }
}
