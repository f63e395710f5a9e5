package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.WaitQueue;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;

/**
 * What ASP.NET Core's three timed limiters share under its middleware. Requests never trigger a refill: one timer, the
 * heartbeat, updates every limiter each 100 ms and deletes those that have been full for over 10 s.
 *
 * <p>No timer runs here: the beats that a key missed are worked out when it is next looked at, so an idle key costs
 * nothing. Only a key with waiting requests needs to be woken.
 */
public abstract class AspNet extends Algorithm {
    /** Who is served first from the queue, spelt as .NET does. */
    enum Order {
        OLDEST_FIRST,
        NEWEST_FIRST;

        @Override
        public String toString() {
            return this == OLDEST_FIRST ? "OldestFirst" : "NewestFirst";
        }
    }

    static final long TICK_NANOS = 100;
    static final long HEARTBEAT_NANOS = 100 * Durations.MILLISECOND;

    private static final long IDLE_LIMIT_NANOS = 10 * Durations.SECOND;

    static final Param<Long> PERMIT_LIMIT =
            Param.required("permitLimit", Kinds.POSITIVE_COUNT, "10", "product.aspnet.limiter.permitLimit");
    static final Param<Long> QUEUE_LIMIT = Param.withDefault(
            "queueLimit", new Kind.Count(0, InputLimits.COST), 0L, "product.aspnet.limiter.queueLimit");
    static final Param<Order> ORDER =
            Param.choice("queueProcessingOrder", Order.OLDEST_FIRST, "product.aspnet.limiter.order");

    AspNet(String type, String titleKey, String summaryKey, Param<?>... params) {
        super(type, titleKey, summaryKey, params);
        caveat = Message.of("product.aspnet.limiter.caveat");
        shortCaveat = Message.of("product.aspnet.limiter.shortCaveat");
        weighsCost = false;
    }

    @Override
    public boolean queues(Settings settings) {
        return settings.get(QUEUE_LIMIT) > 0;
    }

    @Override
    public void check(Settings settings) {
        for (Param<?> param : params()) {
            boolean whole =
                    !param.kind().equals(Kinds.POSITIVE_DURATION) || (Long) settings.get(param) % TICK_NANOS == 0;
            InputException.check(whole, "product.aspnet.limiter.wholeTicks", param.name());
        }
    }

    static long beatAtOrAfter(long nanos) {
        return (nanos + HEARTBEAT_NANOS - 1) / HEARTBEAT_NANOS * HEARTBEAT_NANOS;
    }

    /** The beat that deletes a limiter that has been full since this time. */
    static long deletionNanos(long idleSinceNanos) {
        return beatAtOrAfter(idleSinceNanos + IDLE_LIMIT_NANOS + TICK_NANOS);
    }

    /** Adds the last steps of an explanation. */
    static void explainWait(WaitQueue queue, int key, long nowNanos, long freePermits, Calculation calculation) {
        if (freePermits <= 0) {
            calculation.addTime("product.aspnet.limiter.nextPermit", queue.nextTurnNanos(key, nowNanos));
        }
        queue.explain(key, 1, calculation);
    }
}
