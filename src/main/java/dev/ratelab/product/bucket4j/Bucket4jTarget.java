package dev.ratelab.product.bucket4j;

import dev.ratelab.export.Difference.When;
import dev.ratelab.export.ExportContext;
import dev.ratelab.export.JavaClass;
import dev.ratelab.export.NearestBucket;
import dev.ratelab.export.Target;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.time.Instant;
import java.util.Optional;

/** Writes a class with a bucket for each rule and key. It asks all of a request's buckets before it charges any. */
public final class Bucket4jTarget implements Target {
    @Override
    public About about() {
        return new About("bucket4j", "Bucket4j", "RateLimits.java", "//", Feature.RECORDED, Feature.GIVEN_THE_CLIENT);
    }

    @Override
    public String write(ExportContext context) {
        JavaClass code = new JavaClass(context, "Bucket");
        for (Rule rule : context.rules(Policy.Charge.TOGETHER)) {
            Spec<Algorithm> limiter = limiter(rule, context);
            NearestBucket bucket = NearestBucket.of(rule.with(limiter));
            if (bucket.rate().perNano() > 1) {
                throw InputException.of("product.bucket4j.export.tooFast", ExportContext.label(rule));
            }
            Rate rate = bucket.wholeRate(1);
            Settings settings = limiter.settings();
            Optional<Instant> firstRefill = settings.find(TokenBucket.FIRST_REFILL)
                    .flatMap(nanos -> firstRefill(nanos, rate.periodNanos(), context));
            code.add(rule, limiter)
                    .put("capacity", JavaClass.number(bucket.capacity()))
                    .put("fillSeconds", Headers.seconds(bucket.fillNanos()))
                    .put("refill", JavaClass.number(rate.count().longValueExact()))
                    .put("period", JavaClass.duration(rate.periodNanos()))
                    .put("batched", settings.get(TokenBucket.REFILL_MODE) == TokenBucket.RefillMode.INTERVAL)
                    .put("aligned", settings.has(TokenBucket.FIRST_REFILL))
                    .put("firstRefill", firstRefill.map(Instant::toString))
                    .put("initial", settings.find(TokenBucket.INITIAL).map(JavaClass::number));
        }
        return code.render("bucket4j");
    }

    /** The instant of the first refill. It is empty if refills come at multiples of the period since the Unix epoch. */
    private static Optional<Instant> firstRefill(long nanos, long periodNanos, ExportContext context) {
        long epochNanos = context.startEpochNanos() + nanos;
        if (periodNanos % Durations.MILLISECOND != 0 || epochNanos % Durations.MILLISECOND != 0) {
            throw InputException.of("product.bucket4j.export.wholeMilliseconds");
        }
        return nanos < periodNanos && epochNanos % periodNanos == 0
                ? Optional.empty()
                : Optional.of(Instant.EPOCH.plusNanos(epochNanos));
    }

    /** Bucket4j's algorithm is the token bucket, with all of its settings. */
    private static Spec<Algorithm> limiter(Rule rule, ExportContext context) {
        Spec<Algorithm> own = rule.limiter();
        if (!(own.type() instanceof TokenBucket)) {
            return rule.shape() instanceof Shape.Window window && !window.slides()
                    ? refilledEachWindow(rule, window, context)
                    : NearestBucket.inPlaceOf(rule, context).spec();
        }
        NearestBucket bucket = NearestBucket.of(rule);
        if (bucket.rate().count().scale() <= 0
                || own.settings().get(TokenBucket.REFILL_MODE) == TokenBucket.RefillMode.SMOOTH) {
            return own;
        }
        context.differs("product.bucket4j.export.wholeTokens", bucket.rate().toString());
        return own.with(own.settings().with(TokenBucket.REFILL, bucket.wholeRate(1)));
    }

    /** A fixed window is a bucket that gets all its tokens back at once. */
    private static Spec<Algorithm> refilledEachWindow(Rule rule, Shape.Window window, ExportContext context) {
        Spec<Algorithm> bucket = NearestBucket.of(rule).spec();
        Settings settings = bucket.settings().with(TokenBucket.REFILL_MODE, TokenBucket.RefillMode.INTERVAL);
        if (window.followsClock()) {
            settings = settings.with(
                    TokenBucket.FIRST_REFILL, Math.floorMod(-context.startEpochNanos(), window.lengthNanos()));
        }
        if (window.fit() != Shape.Fit.EXACT
                || window.counting() == Shape.Counting.FIRST_REQUEST
                || window.blockNanos() > 0
                || window.maxWaitNanos() > 0) {
            context.replacesAlgorithm(rule, "product.bucket4j.export.fixedGrid");
        } else if (window.countsRejected()) {
            context.differs(
                    context.policy().rules().size() > 1 ? When.ALWAYS : When.WITH_COSTS,
                    "product.bucket4j.export.ignoresRejections");
        }
        return bucket.with(settings);
    }
}
