package dev.ratelab.export;

import dev.ratelab.analysis.Textbook;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.bucket.Gcra;
import dev.ratelab.limiter.bucket.LeakyBucket;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Rule;
import dev.ratelab.product.guava.Guava;
import dev.ratelab.product.nginx.Nginx;
import java.math.BigInteger;

/** The token bucket nearest to a rule: the same burst after a rest, and the same long-run rate. */
public record NearestBucket(long capacity, Rate rate, boolean queues) {
    public static NearestBucket of(Rule rule) {
        Algorithm type = rule.limiter().type();
        Settings settings = rule.limiter().settings();
        Rate rate = type.stated(settings).orElseThrow();
        if (type instanceof Guava) {
            return new NearestBucket(
                    settings.has(Guava.WARMUP_PERIOD) ? 1 : rate.count().longValue() + 1, rate, false);
        }
        boolean queues = Textbook.queues(rule.limiter())
                || (type instanceof Nginx
                        && !settings.get(Nginx.NODELAY)
                        && settings.get(Nginx.DELAY) < settings.get(Nginx.BURST));
        return new NearestBucket(rule.gauge().full(), rate, queues);
    }

    /** Whether the rule accepts just what its nearest bucket does, though it may make some wait. */
    public static boolean describes(Rule rule) {
        Algorithm type = rule.limiter().type();
        Settings settings = rule.limiter().settings();
        if (type instanceof TokenBucket) {
            return settings.get(TokenBucket.REFILL_MODE) == TokenBucket.RefillMode.SMOOTH && startsFull(settings);
        }
        return type instanceof Gcra
                || type instanceof LeakyBucket
                || (type instanceof Nginx && !roundedByNginx(settings.get(Nginx.RATE)));
    }

    public static boolean startsFull(Settings bucket) {
        return bucket.find(TokenBucket.INITIAL)
                .map(bucket.get(TokenBucket.CAPACITY)::equals)
                .orElse(true);
    }

    public static boolean roundedByNginx(Rate rate) {
        return rate.periodNanos() == Durations.MINUTE && rate.count().longValue() % 3 != 0;
    }

    /** The nearest bucket, for a target that has nothing else, with any difference reported. */
    public static NearestBucket standIn(Rule rule, Draft draft) {
        NearestBucket bucket = of(rule);
        if (!describes(rule)) {
            draft.substitutes(rule, "has a bucket that starts full and refills smoothly");
        } else if (bucket.queues) {
            draft.substitutes(rule, "serves a burst at once and has no queue");
        } else if (rule.limiter().type() instanceof Nginx) {
            draft.departs("nginx's clock has whole milliseconds", Departure.When.RARELY);
        }
        return bucket;
    }

    /** The same rate as a whole count over a whole number of these units, as written if it already is. */
    public Rate wholeRate(long unitNanos) {
        if (rate.count().scale() <= 0 && rate.periodNanos() % unitNanos == 0) {
            return rate;
        }
        Rate.Fraction lowest = rate.fraction();
        long times = unitNanos
                / BigInteger.valueOf(lowest.nanos())
                        .gcd(BigInteger.valueOf(unitNanos))
                        .longValue();
        return Rate.of(ExactMath.mulDiv(lowest.count(), times, 1), ExactMath.mulDiv(lowest.nanos(), times, 1));
    }

    /** How long this many tokens take to arrive. */
    public long nanosFor(long tokens) {
        return Math.min(InputLimits.SIMULATED_NANOS, rate.nanosFor(tokens));
    }

    public Spec<Algorithm> spec() {
        return new Spec<>(
                new TokenBucket(),
                Settings.NONE.with(TokenBucket.CAPACITY, capacity).with(TokenBucket.REFILL, rate));
    }
}
