package dev.ratelab.analysis;

import dev.ratelab.model.Durations;
import dev.ratelab.model.EventQueue;
import dev.ratelab.model.LongRing;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.SimulatedAttempt;
import it.unimi.dsi.fastutil.longs.LongArrays;
import org.jspecify.annotations.Nullable;

/**
 * The cost served in the trailing span, per client and in all, and the most that each has been.
 *
 * <p>Expiring on time would take an unpredictable loop per request. Without a listener the counts run stale, which can
 * only make them too high, and are brought up to date when one looks like a new peak.
 */
final class PeakMeter {
    /** Told of each change, for drawing. */
    interface Listener {
        void changed(long nanos, int client, long before, long after);
    }

    /** What a served request is counted under, and how much it adds. */
    interface Reading {
        Reading COST_BY_CLIENT = new Reading() {
            @Override
            public int key(SimulatedAttempt flight) {
                return flight.client;
            }

            @Override
            public int amount(SimulatedAttempt flight) {
                return flight.cost;
            }
        };

        /** Negative for a request that is not counted. */
        int key(SimulatedAttempt flight);

        int amount(SimulatedAttempt flight);
    }

    private static final int MOST_STALE = 4096;
    private static final int CACHED_CLIENTS = 1 << 16;

    private final long spanNanos;
    private long[] trailing;

    /** Pairs of expiry, and client with cost. */
    private final LongRing served = new LongRing();

    /** Requests whose wait is not over yet. */
    private final EventQueue due = new EventQueue();

    private final @Nullable Listener listener;
    private @Nullable Echo echo;
    private long mostRemembered = Long.MAX_VALUE;
    private boolean remembering = true;
    private long count;
    private long staleAtCount;
    private long total;
    private long peak;
    private long peakOfAll;

    @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping a fetch.
    private long fetched;

    PeakMeter(long spanNanos, int clients, @Nullable Listener listener) {
        this.spanNanos = spanNanos;
        this.listener = listener;
        trailing = new long[clients];
    }

    /** For all that a run serves. Once a span holds this many requests, it learns what expires from an {@link Echo}. */
    PeakMeter(long spanNanos, int keys, RunSetup setup, Reading reading, long mostRemembered) {
        this(spanNanos, keys, null);
        this.mostRemembered = mostRemembered;
        echo = new Echo(
                setup, reading, (nanos, client, before, after) -> remember(nanos, client, (int) (after - before)));
    }

    void makeRoomFor(int keys) {
        trailing = LongArrays.grow(trailing, keys);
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

    /** For requests that come in order of service. */
    void serve(long nanos, int client, int cost) {
        if (cost == 0) {
            return;
        }
        if (listener != null || count >= staleAtCount) {
            refresh(nanos);
        }
        count++;
        if (remembering) {
            remember(nanos, client, cost);
        }
        if (change(nanos, client, cost) > peak || total > peakOfAll) {
            expire(nanos);
            peak = Math.max(peak, trailing[client]);
            peakOfAll = Math.max(peakOfAll, total);
        }
    }

    /** For up to {@link #MOST_STALE} requests. They are served at one instant, so nothing expires among them. */
    void serveTogether(long nanos, RequestBlock requests, int fromRow, int toRow) {
        refresh(nanos);
        count += toRow - fromRow;
        long most = peak;
        for (int row = fromRow; row < toRow; row++) {
            most = Math.max(most, change(nanos, requests.client[row], requests.cost[row]));
        }
        peak = most;
        peakOfAll = Math.max(peakOfAll, total);
        for (int row = fromRow; remembering && row < toRow; row++) {
            remember(nanos, requests.client[row], requests.cost[row]);
        }
    }

    private void refresh(long nanos) {
        expire(nanos);
        staleAtCount = count + MOST_STALE;
        if (remembering && echo != null && served.size() / 2 + MOST_STALE > mostRemembered && count > 0) {
            remembering = false;
            echo.skip(count);
        }
    }

    private void remember(long nanos, int client, int cost) {
        served.addLast(nanos + spanNanos);
        served.addLast((long) client << 32 | cost);
    }

    private void expire(long nowNanos) {
        while ((!served.isEmpty() || recall()) && served.first() <= nowNanos) {
            long nanos = served.removeFirst();
            long entry = served.removeFirst();
            change(nanos, (int) (entry >>> 32), -(int) entry);
        }
    }

    private boolean recall() {
        if (!remembering && echo != null) {
            echo.runUntil(() -> !served.isEmpty());
        }
        return !served.isEmpty();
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

    /** Brings some clients' counts into the cache side by side, where there are too many to stay there. */
    void fetch(int[] clients, int from, int to) {
        if (trailing.length > CACHED_CLIENTS) {
            long sum = 0;
            for (int i = from; i < to; i++) {
                sum += trailing[clients[i]];
            }
            fetched += sum;
        }
    }

    /** Counts the requests that are still waiting. Call it before reading a peak. */
    PeakMeter drain() {
        serveDue(Durations.NEVER);
        return this;
    }

    /** Exact after {@link #advanceTo}. */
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
