package dev.ratelab.limiter;

import dev.ratelab.limiter.concurrency.Concurrency;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Settings;

/** A limiter that lends its room until a response finishes. */
public class Permits extends Queueing {
    private final long limit;

    public Permits(Settings settings, Context context) {
        super(context, 2, settings.get(Concurrency.QUEUE), settings.get(Concurrency.ORDER) == Concurrency.Order.NEWEST);
        limit = settings.get(Concurrency.PERMITS);
    }

    private long inUse(int key) {
        return cells[2 * key];
    }

    @Override
    public long free(int key, long nowNanos) {
        return limit - inUse(key);
    }

    @Override
    public long weight(long cost) {
        return cost;
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        cells[2 * key] += cost;
        // Marks the key as used, for the count of state, even once every permit is back.
        cells[2 * key + 1] = 1;
        return 0;
    }

    @Override
    public boolean tryCharge(int key, long nowNanos, long cost) {
        return cost <= free(key, nowNanos) && charge(key, nowNanos, cost) == 0;
    }

    @Override
    public boolean canQueue(int key, long cost) {
        return cost <= limit && super.canQueue(key, cost);
    }

    @Override
    public void release(int key, long cost) {
        cells[2 * key] -= cost;
    }

    @Override
    public long shortfallNanos(int key, long nowNanos, long cost) {
        return cost > limit ? Durations.NEVER : UNKNOWN;
    }

    @Override
    public double gauge(int key, long nowNanos) {
        return (double) inUse(key);
    }

    @Override
    public long storedNumbers(int key) {
        return 1 + mostHeld(key);
    }

    @Override
    public Mechanism mechanism(int key, long nowNanos) {
        return new Mechanism.Slots(inUse(key), limit, waiting(key), queue);
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Calculation working) {
        working.add("In progress", inUse(key))
                .addTotal((double) inUse(key), cost, "limit", limit, inUse(key) + cost <= limit);
        explainQueue(key, cost <= limit && !canQueue(key, cost), working);
    }
}
