package dev.ratelab.limiter.concurrency;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;

/**
 * Limits how many requests are in progress, not how many begin. The rate that it allows is the limit divided by the
 * time a request takes, so it tightens by itself when the server slows down.
 */
public final class Concurrency extends Algorithm {
    /** Who is served first from the queue. */
    public enum Order {
        OLDEST,
        NEWEST
    }

    public static final Param<Long> PERMITS =
            Param.required("limit", Kinds.POSITIVE_COUNT, "4", "limiter.concurrency.fields.permitsHelp");
    public static final Param<Long> QUEUE =
            Param.withDefault("queue", new Kind.Count(0, InputLimits.COST), 0L, "limiter.concurrency.fields.queueHelp");
    public static final Param<Order> ORDER =
            Param.choice("order", Order.OLDEST, "limiter.concurrency.fields.orderHelp");

    public Concurrency() {
        super(
                "concurrency",
                "limiter.concurrency.fields.title",
                "limiter.concurrency.fields.summary",
                PERMITS,
                QUEUE,
                ORDER);
    }

    @Override
    public boolean queues(Settings settings) {
        return settings.get(QUEUE) > 0;
    }

    @Override
    public Shape.Concurrency shape(Settings settings) {
        return new Shape.Concurrency(settings.get(PERMITS), settings.get(QUEUE), settings.get(ORDER) == Order.NEWEST);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new ConcurrencyLimiter(shape(settings), context, ConcurrencyLimiter.CELLS);
    }
}
