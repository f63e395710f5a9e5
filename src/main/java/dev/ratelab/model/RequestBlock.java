package dev.ratelab.model;

/** A reusable block of first attempts in arrival order, stored by column so that none is an object. */
public final class RequestBlock {
    public final long[] timeNanos;
    public final int[] client;
    public final int[] caller;
    public final int[] operation;
    public final int[] cost;
    public final long[] durationNanos;
    public int size;

    public RequestBlock(int capacity) {
        timeNanos = new long[capacity];
        client = new int[capacity];
        caller = new int[capacity];
        operation = new int[capacity];
        cost = new int[capacity];
        durationNanos = new long[capacity];
    }

    public boolean full() {
        return size == client.length;
    }

    public void add(long atNanos, int clientId, int callerId, int operationId, int requestCost, long takesNanos) {
        int at = size++;
        timeNanos[at] = atNanos;
        client[at] = clientId;
        caller[at] = callerId;
        operation[at] = operationId;
        cost[at] = requestCost;
        durationNanos[at] = takesNanos;
    }

    public void set(int row, RequestBlock from, int fromRow) {
        timeNanos[row] = from.timeNanos[fromRow];
        client[row] = from.client[fromRow];
        caller[row] = from.caller[fromRow];
        operation[row] = from.operation[fromRow];
        cost[row] = from.cost[fromRow];
        durationNanos[row] = from.durationNanos[fromRow];
    }

    public void copyFrom(RequestBlock other) {
        for (size = 0; size < other.size; size++) {
            set(size, other, size);
        }
    }
}
