package dev.ratelab.limiter;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;

/** A limiter that can keep requests waiting under a ticket. */
public abstract class Queueing extends Limiter {
    /** No ticket. */
    public static final int NOBODY = -1;

    final long queue;
    private final boolean newestFirst;
    private final Waiters waiters;
    private final WaitQueue view = new WaitQueue(this);
    private int lastLeft;

    public Queueing(Context context, int cellsPerKey, long queue, boolean newestFirst) {
        super(context, cellsPerKey, false);
        this.queue = queue;
        this.newestFirst = newestFirst;
        waiters = new Waiters(queue > 0 ? context.keys() : 0, (int) queue);
    }

    /** The cost that is free, whoever may be waiting for it. */
    public abstract long free(int key, long nowNanos);

    /** What a request of this cost takes from {@link #free}. */
    public abstract long weight(long cost);

    /** Charges a request if it is free to, whoever may be waiting, and says whether it was. */
    public abstract boolean tryCharge(int key, long nowNanos, long cost);

    /** When a timer next frees room for a key that has none, or never if only a finished response can. */
    public long nextTurnNanos(int key, long nowNanos) {
        return Durations.NEVER;
    }

    public final int waiting(int key) {
        return queue == 0 ? 0 : waiters.size(key);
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
        waiters.write(waiters.add(key, 1), ticket, cost);
        return waiters.size(key) > queue ? remove(key, false) : NOBODY;
    }

    /** Charges the next in the queue if it fits, and returns its ticket, or {@link #NOBODY}. */
    public final int admitNext(int key, long nowNanos) {
        return waiting(key) > 0 && tryCharge(key, nowNanos, waiters.cost(waiters.end(key, newestFirst)))
                ? remove(key, newestFirst)
                : NOBODY;
    }

    /** One at a time never makes a ring so long that tidying moves it, so the place can still be read. */
    int remove(int key, boolean newest) {
        lastLeft = waiters.remove(key, newest);
        waiters.tidy(key);
        return waiters.ticket(lastLeft);
    }

    /** The place among the {@link #waiters} of the ticket that was last admitted or pushed out. */
    public final int lastLeft() {
        return lastLeft;
    }

    public final Waiters waiters() {
        return waiters;
    }

    public final boolean newestFirst() {
        return newestFirst;
    }

    /** How many can wait for each key. */
    public final int queueLimit() {
        return (int) queue;
    }

    @Override
    public final long mostHeld(int key) {
        return waiters.mostHeld(key);
    }

    @Override
    public void growTo(int keys) {
        super.growTo(keys);
        waiters.growTo(queue > 0 ? keys : 0);
    }

    @Override
    public void copyFrom(Limiter other) {
        super.copyFrom(other);
        waiters.copyFrom(((Queueing) other).waiters);
    }

    @Override
    public long heapBytes() {
        return super.heapBytes() + waiters.heapBytes();
    }

    /** The closing steps of a working. */
    public final void explainQueue(int key, boolean queueIsFull, Calculation working) {
        if (queue > 0) {
            working.add("Already waiting", Numbers.grouped(waiting(key)) + " of " + Numbers.grouped(queue));
        }
        working.lacking(queue > 0 && queueIsFull ? "the queue is full" : "no free permit");
        working.waitingFor("it waited for a permit");
    }

    @Override
    public final WaitQueue queue() {
        return view;
    }
}
