package dev.ratelab.limiter;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Limits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Outcome;

/** A limiter that can keep requests waiting under a ticket. Each key's queue is its row of tickets and costs. */
public abstract class Queueing extends Limiter {
    /** No ticket. */
    public static final int NOBODY = -1;

    final long queue;
    private final boolean newestFirst;

    Queueing(Context context, int cellsPerKey, long queue, boolean newestFirst) {
        super(context, cellsPerKey, queue > 0);
        this.queue = queue;
        this.newestFirst = newestFirst;
    }

    /** The cost that is free, whoever may be waiting for it. */
    abstract long free(int key, long nowNanos);

    /** What a request of this cost takes from {@link #free}. */
    abstract long weight(long cost);

    /** When a timer next frees room for a key that has none, or never if only a finished response can. */
    public long nextTurnNanos(int key, long nowNanos) {
        return Durations.NEVER;
    }

    public final int waiting(int key) {
        return queue == 0 ? 0 : rows.size(key);
    }

    @Override
    public final long remaining(int key, long nowNanos) {
        return waiting(key) > 0 && !newestFirst ? 0 : free(key, nowNanos);
    }

    @Override
    public final boolean fits(int key, long nowNanos, long cost) {
        return weight(cost) <= remaining(key, nowNanos);
    }

    /** Whether a request that does not fit can wait. */
    public boolean canQueue(int key, long cost) {
        return newestFirst ? queue > 0 : waiting(key) < queue;
    }

    /** Queues a request, and returns the ticket that it pushed out, or {@link #NOBODY}. */
    public final int enqueue(int key, int ticket, long cost) {
        int pushedOut = NOBODY;
        if (rows.size(key) == queue) {
            pushedOut = (int) rows.first(key, 0);
            rows.removeFirst(key, 1);
        }
        rows.addLast(key, ticket, cost);
        return pushedOut;
    }

    /** Charges the next in the queue if it fits, and returns its ticket, or {@link #NOBODY}. */
    public final int admitNext(int key, long nowNanos) {
        int size = waiting(key);
        int next = newestFirst ? size - 1 : 0;
        if (size == 0 || weight(rows.second(key, next)) > free(key, nowNanos)) {
            return NOBODY;
        }
        int ticket = (int) rows.first(key, next);
        charge(key, nowNanos, rows.second(key, next));
        if (newestFirst) {
            rows.removeLast(key);
        } else {
            rows.removeFirst(key, 1);
        }
        return ticket;
    }

    public final boolean servesOldestFirst() {
        return !newestFirst;
    }

    /**
     * The verdict that a request would get in the end, where a timer serves the oldest first. Nothing that comes later can
     * change it, so the key moves on to the request's turn at once. Its row then holds turns and not tickets, and nothing
     * but this may be asked of it.
     */
    public final long book(int key, long nowNanos, long cost) {
        if (rows.firstFromEnd(key, queue) > nowNanos) {
            return Outcome.REFUSED;
        }
        long turnNanos = Math.max(nowNanos, rows.firstFromEnd(key, 1));
        while (weight(cost) > free(key, turnNanos)) {
            turnNanos = nextTurnNanos(key, turnNanos);
            Limits.checkDrainsBy(turnNanos);
        }
        charge(key, turnNanos, cost);
        if (turnNanos > nowNanos) {
            rows.addExpiry(key, nowNanos, turnNanos, cost);
        }
        return turnNanos - nowNanos;
    }

    /** The closing steps of a working. */
    final void explainQueue(int key, boolean queueIsFull, Working working) {
        if (queue > 0) {
            working.add("Already waiting", Numbers.grouped(waiting(key)) + " of " + Numbers.grouped(queue));
        }
        working.lacking(queue > 0 && queueIsFull ? "the queue is full" : "no free permit");
        working.waitingFor("it waited for a permit");
    }
}
