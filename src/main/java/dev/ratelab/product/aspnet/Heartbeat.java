package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.WaitQueue;
import dev.ratelab.model.Durations;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;

/**
 * ASP.NET Core's timer, and what its limiters share. No timer runs here: the beats that a key missed are worked out
 * when it is next looked at, so an idle key costs nothing. Only a key with waiting requests needs to be woken.
 */
final class Heartbeat {
    private static final long IDLE_LIMIT_NANOS = 10 * Durations.SECOND;

    private Heartbeat() {}

    static long atOrAfter(long nanos) {
        return (nanos + AspNet.HEARTBEAT_NANOS - 1) / AspNet.HEARTBEAT_NANOS * AspNet.HEARTBEAT_NANOS;
    }

    /** The beat that deletes a limiter that has been full since this time. */
    static long deletionNanos(long idleSinceNanos) {
        return atOrAfter(idleSinceNanos + IDLE_LIMIT_NANOS + AspNet.TICK_NANOS);
    }

    static WaitQueue queue(WaitQueue.Room room, Settings settings, Limiter.Context context) {
        boolean newestFirst = settings.get(AspNet.ORDER) == AspNet.Order.NEWEST_FIRST;
        return new WaitQueue(room, context, settings.get(AspNet.QUEUE_LIMIT), newestFirst);
    }

    /** Adds the last steps of an explanation. */
    static void explainWait(WaitQueue queue, int key, long nowNanos, long freePermits, Calculation calculation) {
        if (freePermits <= 0) {
            calculation.addTime(Message.of("product.aspnet.limiter.nextPermit"), queue.nextTurnNanos(key, nowNanos));
        }
        queue.explain(key, 1, calculation);
    }
}
