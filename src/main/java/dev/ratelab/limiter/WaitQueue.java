package dev.ratelab.limiter;

/** The requests that wait for a limiter's room, each under a ticket that the caller chooses. */
public final class WaitQueue {
    /** No ticket. */
    public static final int NOBODY = -1;

    private final Queueing limiter;

    WaitQueue(Queueing limiter) {
        this.limiter = limiter;
    }

    public int waiting(int key) {
        return limiter.waiting(key);
    }

    /** Whether a request that does not fit can wait. */
    public boolean canQueue(int key, long cost) {
        return limiter.canQueue(key, cost);
    }

    /** Queues a request, and returns the ticket that it pushed out, or {@link #NOBODY}. */
    public int enqueue(int key, int ticket, long cost) {
        return limiter.enqueue(key, ticket, cost);
    }

    /** Charges the next in the queue if it fits, and returns its ticket, or {@link #NOBODY}. */
    public int admitNext(int key, long nowNanos) {
        return limiter.admitNext(key, nowNanos);
    }

    /** When a timer next frees room for a key that has none, or never if only a finished response can. */
    public long nextTurnNanos(int key, long nowNanos) {
        return limiter.nextTurnNanos(key, nowNanos);
    }

    /** Takes the oldest waiter out without charging it, and returns its ticket, or {@link #NOBODY}. */
    public int removeOldest(int key) {
        return waiting(key) == 0 ? NOBODY : limiter.remove(key, false);
    }
}
