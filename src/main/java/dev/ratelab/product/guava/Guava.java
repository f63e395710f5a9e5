package dev.ratelab.product.guava;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;

/**
 * Guava's {@code RateLimiter.tryAcquire}. A request passes whenever the previous one has been paid for, and the next
 * caller pays for it: at 5 a second, a cost of 5,000 passes at once and shuts the limiter for 1,000 s.
 */
public final class Guava extends Algorithm {
    public static final Param<Double> PERMITS_PER_SECOND =
            Param.required("permitsPerSecond", PER_SECOND, "1", "product.guava.limiter.permitsPerSecondHelp");
    public static final Param<Long> WARMUP_PERIOD =
            Param.optional("warmupPeriod", Kinds.DURATION, "product.guava.limiter.warmupPeriodHelp");

    public Guava() {
        super(
                "guava",
                "product.guava.limiter.title",
                "product.guava.limiter.summary",
                PERMITS_PER_SECOND,
                WARMUP_PERIOD);
    }

    @Override
    public Message caveat() {
        return Message.of("product.guava.limiter.caveat");
    }

    @Override
    public void check(Settings settings) {
        if (settings.find(WARMUP_PERIOD).orElse(Durations.SECOND) < GuavaPermits.MICROSECOND) {
            throw InputException.of("product.guava.limiter.zeroWarmup");
        }
    }

    @Override
    public Gauge gauge(Settings settings) {
        return new Gauge(Message.of("limiter.gauge.savedPermits"), (long) Math.ceil(GuavaPermits.mostSaved(settings)));
    }

    @Override
    public Shape shape(Settings settings) {
        Rate rate = Algorithm.perSecond(settings.get(PERMITS_PER_SECOND));
        // A rested limiter has saved one second's permits, and one more request passes on credit.
        long capacity = settings.has(WARMUP_PERIOD) ? 1 : rate.count().longValue() + 1;
        return new Shape.Bucket(capacity, rate, Shape.Fit.ROUGH, false);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new GuavaPermits(shape(settings), settings, context);
    }
}
