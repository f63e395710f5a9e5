package dev.ratelab.product.guava;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.ProductAlgorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import java.util.List;
import java.util.Optional;

/**
 * Guava's {@code RateLimiter.tryAcquire}. A request passes whenever the previous one has been paid for, and the next
 * caller pays for it: at 5 a second, a cost of 5,000 passes at once and shuts the limiter for 1,000 s.
 */
public record Guava() implements ProductAlgorithm {
    public static final Param<Double> PERMITS_PER_SECOND =
            Param.required("permitsPerSecond", PER_SECOND, "1", "The steady rate. One second's worth can be saved up.");
    public static final Param<Long> WARMUP_PERIOD = Param.optional(
            "warmupPeriod",
            Kinds.OFFSET,
            "How long it takes to get from a third of the rate, after a rest, to all of it. There is then no burst.");

    @Override
    public String type() {
        return "guava";
    }

    @Override
    public String title() {
        return "Guava RateLimiter";
    }

    @Override
    public String summary() {
        return "Passes a request of any size once the last one is paid for, so the next caller waits.";
    }

    @Override
    public String caveat() {
        return "Models tryAcquire without a timeout, with a limiter per key that is made at its first request and kept.";
    }

    @Override
    public List<Param<?>> params() {
        return List.of(PERMITS_PER_SECOND, WARMUP_PERIOD);
    }

    @Override
    public void check(Settings settings) {
        if (settings.find(WARMUP_PERIOD).orElse(Durations.SECOND) < GuavaPermits.MICROSECOND) {
            throw new InputException(
                    "a warmupPeriod of zero makes Guava stop limiting; leave it out for a limiter without warm-up");
        }
    }

    @Override
    public Optional<Rate> stated(Settings settings) {
        return Algorithm.perSecond(settings.get(PERMITS_PER_SECOND));
    }

    @Override
    public Gauge gauge(Settings settings) {
        return new Gauge("saved permits", (long) Math.ceil(GuavaPermits.top(settings)));
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new GuavaPermits(settings, context);
    }
}
