package dev.ratelab.analysis;

import dev.ratelab.model.Agenda;
import dev.ratelab.model.Durations;
import dev.ratelab.model.LongRing;
import org.jspecify.annotations.Nullable;

/** The cost served in the trailing span, per client and in all, and the most that each has been. */
final class PeakMeter {
    /** Told of each change, for drawing. */
    interface Listener {
        void changed(long nanos, int client, long before, long after);
    }

    private final long spanNanos;
    private final long[] trailing;

    /** Pairs of expiry, and client with cost. */
    private final LongRing served = new LongRing();

    /** Requests whose wait is not over yet. */
    private final Agenda due = new Agenda();

    private final @Nullable Listener listener;
    private long total;
    private long peak;
    private long peakOfAll;

    PeakMeter(long spanNanos, int clients, @Nullable Listener listener) {
        this.spanNanos = spanNanos;
        this.listener = listener;
        trailing = new long[clients];
    }

    /** A request is served at this time, which is now or later. */
    void add(long servedNanos, int client, int cost, long nowNanos) {
        if (due.size() > 0) {
            serveDue(nowNanos);
        }
        if (servedNanos > nowNanos) {
            due.add(servedNanos, client, cost);
        } else {
            serve(servedNanos, client, cost);
        }
    }

    void advanceTo(long nowNanos) {
        serveDue(nowNanos);
        expire(nowNanos);
    }

    private void serveDue(long nowNanos) {
        while (due.size() > 0 && due.nextDue() <= nowNanos) {
            serve(due.nextDue(), due.subject(), due.detail());
            due.removeFirst();
        }
    }

    private void serve(long nanos, int client, int cost) {
        expire(nanos);
        served.addLast(nanos + spanNanos);
        served.addLast((long) client << 32 | cost);
        peak = Math.max(peak, change(nanos, client, cost));
        peakOfAll = Math.max(peakOfAll, total);
    }

    private void expire(long nowNanos) {
        while (!served.isEmpty() && served.first() <= nowNanos) {
            long nanos = served.removeFirst();
            long entry = served.removeFirst();
            change(nanos, (int) (entry >>> 32), -(int) entry);
        }
    }

    private long change(long nanos, int client, int cost) {
        long after = trailing[client] + cost;
        trailing[client] = after;
        total += cost;
        if (listener != null) {
            listener.changed(nanos, client, after - cost, after);
        }
        return after;
    }

    /** Counts the requests that are still waiting. Call it before reading a peak. */
    PeakMeter drain() {
        serveDue(Durations.NEVER);
        return this;
    }

    long trailing(int client) {
        return trailing[client];
    }

    long peak() {
        return peak;
    }

    long peakOfAll() {
        return peakOfAll;
    }
}
