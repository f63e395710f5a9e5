package dev.ratelab.model;

/** A reusable block of first attempts in arrival order, stored by column so that none is an object. */
public final class Requests {
    public final long[] timeNanos;
    public final int[] client;
    public final int[] caller;
    public final int[] call;
    public final int[] cost;
    public final long[] durationNanos;
    public int size;

    public Requests(int capacity) {
        timeNanos = new long[capacity];
        client = new int[capacity];
        caller = new int[capacity];
        call = new int[capacity];
        cost = new int[capacity];
        durationNanos = new long[capacity];
    }

    public boolean full() {
        return size == client.length;
    }

    public void add(long atNanos, int clientId, int callerId, int callId, int requestCost, long takesNanos) {
        int at = size++;
        timeNanos[at] = atNanos;
        client[at] = clientId;
        caller[at] = callerId;
        call[at] = callId;
        cost[at] = requestCost;
        durationNanos[at] = takesNanos;
    }

    public void copyFrom(Requests other) {
        size = 0;
        for (int i = 0; i < other.size; i++) {
            add(
                    other.timeNanos[i],
                    other.client[i],
                    other.caller[i],
                    other.call[i],
                    other.cost[i],
                    other.durationNanos[i]);
        }
    }
}
