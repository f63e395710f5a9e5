package dev.ratelab.product.resilience4j;

import dev.ratelab.export.Draft;
import dev.ratelab.export.JavaClass;
import dev.ratelab.export.Literals;
import dev.ratelab.export.NearestBucket;
import dev.ratelab.export.Target;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;

/** A {@code RateLimiter} per rule and key. */
public final class Resilience4jTarget implements Target {
    private static final String CREATE = """
            RateLimiter.of(%s, RateLimiterConfig.custom()
                    .limitForPeriod(%d)
                    .limitRefreshPeriod(%s)
                    .timeoutDuration(%s)
                    .build())""";
    private static final String RESERVE = """
            long nanos = limiter.reservePermission(%s);
            if (nanos < 0) {
                return new Decision(429, Duration.ZERO, Map.of());
            }
            waitNanos = Math.max(waitNanos, nanos);
            """;

    @Override
    public About about() {
        return new About("resilience4j", "Resilience4j", "RateLimits.java", "//", true);
    }

    @Override
    public String write(Draft draft) {
        JavaClass code = new JavaClass(
                draft,
                "io.github.resilience4j.ratelimiter.RateLimiter",
                "io.github.resilience4j.ratelimiter.RateLimiterConfig");
        draft.noteHeaders("none, because Resilience4j does not tell when a refused request could pass");
        draft.note("Resilience4j has no keys or routes, so importing this file reads them from the scope comments.");
        code.add("long waitNanos = 0;\n");
        for (Rule rule : draft.rules(Policy.Charge.IN_ORDER)) {
            Settings settings = settings(rule, draft);
            Spec<Algorithm> limiter = new Spec<>(new Resilience4j(), settings);
            draft.model(rule, limiter);
            code.add(ScopeComment.write(
                    Draft.weighs(rule) ? rule : new Rule(rule.settings().with(Rule.COST, 1L)), draft.policy));
            code.add(
                    rule,
                    limiter,
                    "RateLimiter",
                    CREATE.formatted(
                            Literals.string(Draft.title(rule)),
                            draft.atMost(Integer.MAX_VALUE, settings.get(Resilience4j.LIMIT_FOR_PERIOD), rule),
                            JavaClass.duration(settings.get(Resilience4j.REFRESH_PERIOD)),
                            JavaClass.duration(settings.get(Resilience4j.TIMEOUT))),
                    RESERVE.formatted(JavaClass.cost(rule)));
        }
        code.add("return new Decision(200, Duration.ofNanos(waitNanos), Map.of());\n");
        return code.text("");
    }

    @Override
    public boolean isGivenTheClient() {
        return true;
    }

    private static Settings settings(Rule rule, Draft draft) {
        Settings own = rule.limiter().settings();
        if (rule.limiter().type() instanceof Resilience4j) {
            return own;
        }
        NearestBucket bucket = NearestBucket.of(rule);
        long limit = bucket.queues() ? 1 : bucket.capacity();
        boolean same = rule.limiter().type() instanceof TokenBucket
                && own.get(TokenBucket.REFILL_MODE) == TokenBucket.RefillMode.INTERVAL
                && NearestBucket.startsFull(own)
                && !own.has(TokenBucket.FIRST_REFILL)
                && bucket.nanosFor(limit) == bucket.rate().periodNanos();
        if (!same) {
            draft.substitutes(rule, "hands out permits in fixed cycles from each key's first request");
        }
        return Settings.NONE
                .with(Resilience4j.LIMIT_FOR_PERIOD, limit)
                .with(Resilience4j.REFRESH_PERIOD, bucket.nanosFor(limit))
                .with(Resilience4j.TIMEOUT, bucket.nanosFor(bucket.capacity() - limit));
    }
}
