package dev.ratelab.product.bucket4j;

import dev.ratelab.export.Departure;
import dev.ratelab.export.Draft;
import dev.ratelab.export.JavaClass;
import dev.ratelab.export.Language;
import dev.ratelab.export.NearestBucket;
import dev.ratelab.export.Target;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.product.aspnet.AspNetFixedWindow;
import dev.ratelab.product.redis.RedisCounter;
import dev.ratelab.product.resilience4j.Resilience4j;
import java.time.Instant;
import java.util.Optional;

/** A bucket per rule and key. All are asked before any is charged, as in the lab. */
public final class Bucket4jTarget implements Target {
    private static final String DECIDE = """
            if (locked < charges.size()) {
                synchronized (charges.get(locked).bucket) {
                    return decide(charges, locked + 1);
                }
            }
            long waitNanos = -1;
            for (Charge charge : charges) {
                EstimationProbe probe = charge.bucket.estimateAbilityToConsume(charge.cost);
                waitNanos = probe.canBeConsumed() ? waitNanos : Math.max(waitNanos, probe.getNanosToWaitForRefill());
            }
            Map<String, String> headers = new LinkedHashMap<>();
            if (waitNanos < 0) {
                charges.forEach(charge -> charge.bucket.tryConsume(charge.cost));
            } else if (waitNanos < Long.MAX_VALUE) {
                // Rounded up, because a retry that is early fails.
                headers.put("Retry-After", "" + ((waitNanos - 1) / 1_000_000_000 + 1));
            }
            """;
    private static final String DESCRIBE = """
            charges.stream().min(Comparator.comparingLong(charge -> charge.bucket.getAvailableTokens())).ifPresent(tightest -> {
                long remaining = tightest.bucket.getAvailableTokens();
                long untilFull = (long) Math.ceil(tightest.bucket.estimateAbilityToConsume(tightest.limit).getNanosToWaitForRefill() / 1e9);
            %s});
            """;

    private static final String MEMBERS = """

            /** Locks only the request's own buckets. It takes them in the order of the rules, so two requests cannot deadlock. */
            private static Decision decide(List<Charge> charges, int locked) {
            %s}

            private record Charge(Bucket bucket, long cost, long limit, long window, String name) {}
            """;

    @Override
    public boolean isGivenTheClient() {
        return true;
    }

    @Override
    public About about() {
        return new About("bucket4j", "Bucket4j", "RateLimits.java", "//", true);
    }

    @Override
    public String write(Draft draft) {
        JavaClass code = new JavaClass(
                draft,
                "io.github.bucket4j.Bucket",
                "io.github.bucket4j.EstimationProbe",
                "java.time.Instant",
                "java.util.ArrayList",
                "java.util.Comparator",
                "java.util.LinkedHashMap",
                "java.util.List");
        code.add("List<Charge> charges = new ArrayList<>();\n");
        for (Rule rule : draft.rules(Policy.Charge.TOGETHER)) {
            Spec<Algorithm> limiter = limiter(rule, draft);
            draft.model(rule, limiter);
            NearestBucket bucket = NearestBucket.of(rule.with(limiter));
            if (bucket.rate().perNano() > 1) {
                throw draft.cannot(rule, "refills faster than the most, a token a nanosecond");
            }
            code.add(
                    rule,
                    limiter,
                    "Bucket",
                    builder(limiter.settings(), bucket, draft),
                    "charges.add(new Charge(limiter, %s, %s, %d, %s));\n"
                            .formatted(
                                    JavaClass.cost(rule),
                                    JavaClass.number(bucket.capacity()),
                                    Headers.seconds(bucket.nanosFor(bucket.capacity())),
                                    Language.headerName(rule)));
        }
        code.add("return decide(charges, 0);\n");
        String headers = Language.setHeaders(draft.headers(), "    headers.put(%s, %s);");
        String reset = headers.contains("resetAt")
                ? "    long resetAt = Instant.now().getEpochSecond() + untilFull;\n"
                : "    long reset = Math.min(untilFull, Long.parseLong(headers.getOrDefault(\"Retry-After\", \"\" + untilFull)));\n";
        String decide = DECIDE + (headers.isEmpty() ? "" : DESCRIBE.formatted(reset + headers))
                + "return new Decision(waitNanos < 0 ? 200 : 429, Duration.ZERO, headers);\n";
        return code.text(MEMBERS.formatted(decide.indent(4)));
    }

    private static Spec<Algorithm> limiter(Rule rule, Draft draft) {
        Algorithm type = rule.limiter().type();
        Settings settings = rule.limiter().settings();
        if (type instanceof TokenBucket) {
            Rate refill = settings.get(TokenBucket.REFILL);
            if (refill.count().scale() > 0
                    && settings.get(TokenBucket.REFILL_MODE) == TokenBucket.RefillMode.INTERVAL) {
                draft.departs("Bucket4j refills whole tokens, and " + refill + " is not");
                return rule.limiter()
                        .with(settings.with(
                                TokenBucket.REFILL, NearestBucket.of(rule).wholeRate(1)));
            }
            return rule.limiter();
        }
        if (!(type instanceof FixedWindow
                || type instanceof Resilience4j
                || type instanceof AspNetFixedWindow
                || type instanceof RedisCounter)) {
            return NearestBucket.standIn(rule, draft).spec();
        }
        Spec<Algorithm> bucket = NearestBucket.of(rule).spec();
        Settings batches = bucket.settings().with(TokenBucket.REFILL_MODE, TokenBucket.RefillMode.INTERVAL);
        boolean clock = type instanceof FixedWindow && settings.get(FixedWindow.ANCHOR) == FixedWindow.Anchor.CLOCK;
        if (clock) {
            long phaseNanos = Math.floorMod(-draft.startEpochNanos, settings.get(Algorithm.WINDOW));
            batches = batches.with(TokenBucket.FIRST_REFILL, phaseNanos);
        }
        boolean same = clock
                ? !settings.has(FixedWindow.BLOCK)
                : type instanceof Resilience4j && settings.get(Resilience4j.TIMEOUT) == 0;
        if (!same) {
            draft.substitutes(rule, "refills on a fixed grid, and neither blocks nor queues");
        } else if (clock && settings.get(Algorithm.COUNT_REJECTED)) {
            draft.departs(
                    "Bucket4j does not count rejected requests",
                    draft.policy.rules().size() > 1 ? Departure.When.ALWAYS : Departure.When.WITH_COSTS);
        }
        return bucket.with(batches);
    }

    private static String builder(Settings settings, NearestBucket bucket, Draft draft) {
        Rate rate = bucket.wholeRate(1);
        String refill = JavaClass.number(rate.count().longValueExact()) + ", " + JavaClass.duration(rate.periodNanos());
        Optional<Long> first = settings.find(TokenBucket.FIRST_REFILL);
        if (first.isPresent()) {
            if (rate.periodNanos() % Durations.MILLISECOND != 0
                    || (draft.startEpochNanos + first.get()) % Durations.MILLISECOND != 0) {
                throw new InputException("a refill that follows the clock must fall on whole milliseconds");
            }
            long epochNanos = draft.startEpochNanos + first.get();
            refill = "refillIntervallyAligned(%s, %s)"
                    .formatted(
                            refill,
                            first.get() < rate.periodNanos() && epochNanos % rate.periodNanos() == 0
                                    ? "Instant.EPOCH"
                                    : "Instant.parse(\"" + Instant.EPOCH.plusNanos(epochNanos) + "\")");
        } else {
            boolean smooth = settings.get(TokenBucket.REFILL_MODE) == TokenBucket.RefillMode.SMOOTH;
            refill = (smooth ? "refillGreedy(" : "refillIntervally(") + refill + ")";
        }
        return "Bucket.builder()\n"
                + (first.isPresent() ? "" : "        .withNanosecondPrecision()\n")
                + "        .addLimit(limit -> limit.capacity(%s).%s%s)\n        .build()"
                        .formatted(
                                JavaClass.number(bucket.capacity()),
                                refill,
                                settings.find(TokenBucket.INITIAL)
                                        .map(tokens -> ".initialTokens(" + JavaClass.number(tokens) + ")")
                                        .orElse(""));
    }
}
