package dev.ratelab.product.resilience4j;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Durations;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;

/**
 * Resilience4j's {@code AtomicRateLimiter}: a fixed window from each key's first request, in which a caller may borrow
 * from the cycles that begin within its timeout, and then waits for them.
 */
public final class Resilience4j extends Algorithm {
    public static final Param<Long> LIMIT_FOR_PERIOD = Param.required(
            "limitForPeriod", Kinds.POSITIVE_COUNT, "10", "product.resilience4j.limiter.limitForPeriodHelp");
    public static final Param<Long> REFRESH_PERIOD = Param.required(
            "limitRefreshPeriod", Kinds.POSITIVE_DURATION, "10s", "product.resilience4j.limiter.refreshPeriodHelp");
    public static final Param<Long> TIMEOUT = Param.withDefault(
            "timeoutDuration", Kinds.DURATION, 5 * Durations.SECOND, "product.resilience4j.limiter.timeoutHelp");

    public Resilience4j() {
        super(
                "resilience4j",
                "product.resilience4j.limiter.title",
                "product.resilience4j.limiter.summary",
                LIMIT_FOR_PERIOD,
                REFRESH_PERIOD,
                TIMEOUT);
    }

    @Override
    public Message caveat() {
        return Message.of("product.resilience4j.limiter.caveat");
    }

    @Override
    public Gauge gauge(Settings settings) {
        return new Gauge(Message.of("limiter.gauge.permitsTaken"), settings.get(LIMIT_FOR_PERIOD));
    }

    @Override
    public Shape.Window shape(Settings settings) {
        long timeoutNanos = settings.get(TIMEOUT);
        return new Shape.Window(
                settings.get(LIMIT_FOR_PERIOD),
                settings.get(REFRESH_PERIOD),
                timeoutNanos == 0 ? Shape.Fit.EXACT : Shape.Fit.ROUGH,
                Shape.Counting.CYCLES,
                1,
                false,
                0,
                timeoutNanos);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new Resilience4jLimiter(shape(settings), context);
    }
}
