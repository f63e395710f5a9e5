package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Algorithm;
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

    static final Param<Long> PERMIT_LIMIT =
            Param.required("permitLimit", Kinds.POSITIVE_COUNT, "10", "product.aspnet.limiter.permitLimitHelp");
    static final Param<Long> QUEUE_LIMIT = Param.withDefault(
            "queueLimit", new Kind.Count(0, InputLimits.COST), 0L, "product.aspnet.limiter.queueLimitHelp");
    static final Param<Order> ORDER =
            Param.choice("queueProcessingOrder", Order.OLDEST_FIRST, "product.aspnet.limiter.orderHelp");

    AspNet(String type, String titleKey, String summaryKey, Param<?>... params) {
        super(type, titleKey, summaryKey, params);
    }

    @Override
    public Message caveat() {
        return Message.of("product.aspnet.limiter.caveat");
    }

    @Override
    public Message shortCaveat() {
        return Message.of("product.aspnet.limiter.shortCaveat");
    }

    @Override
    public boolean weighsCost() {
        return false;
    }

    @Override
    public boolean queues(Settings settings) {
        return settings.get(QUEUE_LIMIT) > 0;
    }

    @Override
    public void check(Settings settings) {
        for (Param<?> param : params()) {
            if (param.kind().equals(Kinds.POSITIVE_DURATION) && (Long) settings.get(param) % TICK_NANOS != 0) {
                throw InputException.of("product.aspnet.limiter.wholeTicks", param.name());
            }
        }
    }
}
