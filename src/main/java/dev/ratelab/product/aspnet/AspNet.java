package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;

/**
 * What ASP.NET Core's three timed limiters share under its middleware. Requests never trigger a refill: one timer, the
 * heartbeat, updates every limiter each 100 ms and deletes those that have been full for over 10 s.
 */
public interface AspNet extends Algorithm {
    /** Who is served first from the queue, spelt as .NET does. */
    enum Order {
        OLDEST_FIRST,
        NEWEST_FIRST;

        @Override
        public String toString() {
            return this == OLDEST_FIRST ? "OldestFirst" : "NewestFirst";
        }
    }

    long TICK_NANOS = 100;
    long HEARTBEAT_NANOS = 100 * Durations.MILLISECOND;

    Param<Long> PERMIT_LIMIT = Param.required(
            "permitLimit", Kinds.AMOUNT, "10", Message.of("product.aspnet.limiter.aspNetPermitLimitHelp"));
    Param<Long> QUEUE_LIMIT = Param.withDefault(
            "queueLimit",
            new Kind.Count(0, InputLimits.COST),
            0L,
            Message.of("product.aspnet.limiter.aspNetQueueLimitHelp"));
    Param<Order> ORDER = Param.choice(
            "queueProcessingOrder", Order.OLDEST_FIRST, Message.of("product.aspnet.limiter.aspNetOrderHelp"));

    @Override
    default Message caveat() {
        return Message.of("product.aspnet.limiter.aspNetCaveat");
    }

    @Override
    default Message shortCaveat() {
        return Message.of("product.aspnet.limiter.aspNetShortCaveat");
    }

    @Override
    default boolean weighsCost() {
        return false;
    }

    @Override
    default boolean queues(Settings settings) {
        return settings.get(QUEUE_LIMIT) > 0;
    }

    static void checkTicks(Settings settings, Param<Long> param) {
        if (settings.get(param) % TICK_NANOS != 0) {
            throw InputException.of("product.aspnet.limiter.wholeTicks", param.name());
        }
    }
}
