package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Queueing;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Settings;

/**
 * A limiter under ASP.NET Core's heartbeat. No timer runs for it: the beats that a key missed are worked out when it is
 * next looked at, so an idle key costs nothing. Only a key with waiters needs waking, at {@link #nextTurnNanos}.
 */
public abstract class Heartbeat extends Queueing {
    static final long TICK = AspNet.TICK_NANOS;
    static final long BEAT = AspNet.HEARTBEAT_NANOS;
    private static final long IDLE_LIMIT_NANOS = 10 * Durations.SECOND;

    Heartbeat(Settings settings, Context context, int cellsPerKey) {
        super(
                context,
                cellsPerKey,
                settings.get(AspNet.QUEUE_LIMIT),
                settings.get(AspNet.ORDER) == AspNet.Order.NEWEST_FIRST);
    }

    public static long beatAtOrAfter(long nanos) {
        return (nanos + BEAT - 1) / BEAT * BEAT;
    }

    /** The beat that deletes a limiter that has been full since this time. */
    static long deletionNanos(long idleSinceNanos) {
        return beatAtOrAfter(idleSinceNanos + IDLE_LIMIT_NANOS + TICK);
    }

    @Override
    public final long weight(long cost) {
        return 1;
    }

    /** Brings the key up to now and takes what is free of the permits wanted. Returns how many it took. */
    abstract int tryTake(int key, long nowNanos, int wanted);

    /** Takes what is free for each key's waiters, and writes how many that serves. */
    public void takeTurns(int[] keys, int from, int to, long nowNanos, int[] served) {
        for (int i = from; i < to; i++) {
            served[i] = tryTake(keys[i], nowNanos, waiters().size(keys[i]));
        }
    }

    @Override
    public final boolean tryCharge(int key, long nowNanos, long cost) {
        return tryTake(key, nowNanos, 1) == 1;
    }

    @Override
    public final long charge(int key, long nowNanos, long cost) {
        tryTake(key, nowNanos, 1);
        return 0;
    }

    /** A key with waiters has no permit free, so nobody passes them. */
    @Override
    public final long decide(int key, long nowNanos, long cost) {
        return tryTake(key, nowNanos, 1) - 1L;
    }

    @Override
    public final long shortfallNanos(int key, long nowNanos, long cost) {
        return nextTurnNanos(key, nowNanos) - nowNanos;
    }

    final void explainBeat(int key, long nowNanos, Calculation working) {
        if (free(key, nowNanos) == 0) {
            working.addTime("Next permit, at a heartbeat", nextTurnNanos(key, nowNanos));
        }
        explainQueue(key, !canQueue(key, 1), working);
    }
}
