package dev.ratelab.runtime;

/** One try at a request. It is mutable and reused, so that deciding allocates nothing. */
public class Attempt {
    public long timeNanos;
    public int client;
    public int caller;
    public int call;
    public int cost;

    /** What the attempt is known by while it waits in a queue. */
    public int ticket;

    /** The rest is written by the {@link PolicyRuntime}. Masks have a bit per rule. */
    public int node;

    public long matchedMask;

    /** The rules that had no room, dry runs included. */
    public long fullMask;

    public long chargedMask;

    /** The rule whose delay was the longest. */
    public int slowestRule;

    /** The wait that the other rules imposed on an attempt that joined a queue. */
    public long heldNanos;

    public final void copyFrom(Attempt other) {
        timeNanos = other.timeNanos;
        client = other.client;
        caller = other.caller;
        call = other.call;
        cost = other.cost;
        node = other.node;
        matchedMask = other.matchedMask;
        fullMask = other.fullMask;
        chargedMask = other.chargedMask;
        slowestRule = other.slowestRule;
        heldNanos = other.heldNanos;
    }
}
