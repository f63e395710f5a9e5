package dev.ratelab.limiter.window;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Settings;

/**
 * Cost that counts until a time of its own, which is all that a sliding log and sliding segments are. Each row entry
 * is an expiry and the key's running total before it, so a sum or a wait is one search, however large the limit.
 */
public abstract class ExpiringCounts extends Limiter {
    public final long limit;
    public final long windowNanos;

    ExpiringCounts(Settings settings, Context context) {
        super(context, 1, true);
        limit = settings.get(Algorithm.LIMIT);
        windowNanos = settings.get(Algorithm.WINDOW);
    }

    /** Called before the rows are read or written. */
    void fillRows() {}

    /** The cost that still counts at this time. */
    public final long used(int key, long nowNanos) {
        fillRows();
        int expired = rows.countFirstUpTo(key, nowNanos);
        return expired == rows.size(key) ? 0 : cells[key] - rows.second(key, expired);
    }

    /** The cost that expires after one time and no later than another. */
    final long expiringBetween(int key, long afterNanos, long untilNanos) {
        return used(key, afterNanos) - used(key, untilNanos);
    }

    /** Counts cost until the expiry, in the newest entry if {@code merge} is set and that expires with it. */
    final void count(int key, long nowNanos, long cost, long expiryNanos, boolean merge) {
        fillRows();
        int expired = rows.countFirstUpTo(key, nowNanos);
        if (expired > 0) {
            rows.removeFirst(key, expired);
        }
        int size = rows.size(key);
        if (!merge || size == 0 || rows.first(key, size - 1) != expiryNanos) {
            rows.addLast(key, expiryNanos, cells[key]);
        }
        cells[key] += cost;
    }

    @Override
    public final long remaining(int key, long nowNanos) {
        return Math.max(0, limit - used(key, nowNanos));
    }

    @Override
    public long shortfallNanos(int key, long nowNanos, long cost) {
        if (cost > limit) {
            return Durations.NEVER;
        }
        long mustExpire = cells[key] + cost - limit;
        return rows.first(key, rows.countSecondUpTo(key, mustExpire - 1) - 1) - nowNanos;
    }

    @Override
    public final double gauge(int key, long nowNanos) {
        return (double) used(key, nowNanos);
    }

    final void explainCount(String label, int key, long nowNanos, long cost, Calculation working) {
        long used = used(key, nowNanos);
        if (used > 0) {
            working.addTime("Oldest expires at", rows.first(key, rows.countFirstUpTo(key, nowNanos)));
        }
        working.add(label, used)
                .addTotal((double) used, cost, "limit", limit, fits(key, nowNanos, cost))
                .lacking("the window is full");
    }
}
