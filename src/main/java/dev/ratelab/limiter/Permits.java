package dev.ratelab.limiter;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Settings;

/** A limiter that lends its room until a response finishes, and can keep requests waiting for it under a ticket. */
public final class Permits extends Limiter {
    /** No ticket. */
    public static final int NOBODY = -1;

    private final long limit;
    private final long queue;
    private final boolean newestFirst;

    Permits(Settings settings, Context context) {
        super(context, 2, true);
        limit = settings.get(Concurrency.PERMITS);
        queue = settings.get(Concurrency.QUEUE);
        newestFirst = settings.get(Concurrency.ORDER) == Concurrency.Order.NEWEST;
    }

    private long inUse(int key) {
        return cells[2 * key];
    }

    @Override
    public long remaining(int key, long nowNanos) {
        return rows.size(key) > 0 && !newestFirst ? 0 : limit - inUse(key);
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        cells[2 * key] += cost;
        // Marks the key as used, for the count of state, even once every permit is back.
        cells[2 * key + 1] = 1;
        return 0;
    }

    /** Whether a request that does not fit can wait. */
    public boolean canQueue(int key, long cost) {
        return cost <= limit && (newestFirst ? queue > 0 : rows.size(key) < queue);
    }

    /** Queues a request, and returns the ticket that it pushed out, or {@link #NOBODY}. */
    public int enqueue(int key, int ticket, long cost) {
        int pushedOut = NOBODY;
        if (rows.size(key) == queue) {
            pushedOut = (int) rows.first(key, 0);
            rows.removeFirst(key, 1);
        }
        rows.addLast(key, ticket, cost);
        return pushedOut;
    }

    public void release(int key, long cost) {
        cells[2 * key] -= cost;
    }

    /** Gives permits to the next in the queue if it fits, and returns its ticket, or {@link #NOBODY}. */
    public int admitNext(int key) {
        int size = rows.size(key);
        int next = newestFirst ? size - 1 : 0;
        if (size == 0 || inUse(key) + rows.second(key, next) > limit) {
            return NOBODY;
        }
        int ticket = (int) rows.first(key, next);
        cells[2 * key] += rows.second(key, next);
        if (newestFirst) {
            rows.removeLast(key);
        } else {
            rows.removeFirst(key, 1);
        }
        return ticket;
    }

    @Override
    long shortfallNanos(int key, long nowNanos, long cost) {
        return cost > limit ? Durations.NEVER : UNKNOWN;
    }

    @Override
    public double gauge(int key, long nowNanos) {
        return (double) inUse(key);
    }

    @Override
    long storedNumbers(int key) {
        return 1 + rows.mostHeld(key);
    }

    @Override
    public Mechanism mechanism(int key, long nowNanos) {
        return new Mechanism.Slots(inUse(key), limit, rows.size(key), queue);
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Working working) {
        working.add("In progress", inUse(key))
                .addTotal((double) inUse(key), cost, "limit", limit, inUse(key) + cost <= limit);
        if (queue > 0) {
            working.add("Already waiting", Numbers.grouped(rows.size(key)) + " of " + Numbers.grouped(queue));
        }
        working.lacking(queue > 0 && cost <= limit && !canQueue(key, cost) ? "the queue is full" : "no free permit");
    }
}
