package dev.ratelab.runtime;

import dev.ratelab.model.RequestBlock;

/** One try at a request. It is mutable and reused, so that deciding allocates nothing. */
public class Attempt {
    public long timeNanos;
    public int client;
    public int caller;
    public int operation;
    public int cost;

    /** What the attempt is known by while it waits in a queue. */
    public int ticket;

    /** The node that it goes to, as a {@link Balancer} chooses it. */
    public int node;

    // The runtime writes the remaining fields. A mask has a bit for each of the rules that the attempt arrived under.
    PolicyTerms terms = PolicyTerms.NONE;

    /** The rules that apply to it. */
    public long matchedMask;

    /** The rules that had no room, dry runs included. */
    public long fullMask;

    /** The rules that charged it. A {@link LoneRule} never gives anything back, and does not note its charge. */
    public long chargedMask;

    /** The rule whose delay was the longest. */
    public int slowestRule;

    /** The longest delay that a rule gave it, not counting a wait in a queue. */
    public long heldNanos;

    /** Whether it must be passed to {@link PolicyRuntime#complete} when its response finishes. */
    public final boolean awaitsResponse() {
        return terms.awaitsResponses() && chargedMask != 0;
    }

    public final void copyFrom(Attempt other) {
        terms = other.terms;
        timeNanos = other.timeNanos;
        client = other.client;
        caller = other.caller;
        operation = other.operation;
        cost = other.cost;
        node = other.node;
        matchedMask = other.matchedMask;
        fullMask = other.fullMask;
        chargedMask = other.chargedMask;
        slowestRule = other.slowestRule;
        heldNanos = other.heldNanos;
    }

    /** Makes this an attempt at the request in this row. */
    public void load(RequestBlock block, int row) {
        timeNanos = block.timeNanos[row];
        client = block.client[row];
        caller = block.caller[row];
        operation = block.operation[row];
        cost = block.cost[row];
    }
}
