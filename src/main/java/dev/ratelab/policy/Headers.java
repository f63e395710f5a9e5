package dev.ratelab.policy;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Permits;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Exact;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Spec;
import java.util.ArrayList;
import java.util.List;

/** The rate-limit headers of a response. They describe the rule with the least room, and all times round up. */
public final class Headers {
    /** Named by IETF draft number, because the drafts disagree. Drafts 9 and 10 write as 8 does. */
    public enum Style {
        LEGACY,
        DRAFT_6,
        DRAFT_7,
        DRAFT_8,
        NONE
    }

    /** One header line. */
    public record Header(String name, String value) {
        @Override
        public String toString() {
            return name + ": " + value;
        }
    }

    private Headers() {}

    /** Whole seconds, rounded up so that a client that obeys is not refused again. */
    public static long seconds(long nanos) {
        return Exact.mulDivUp(nanos, 1, Durations.SECOND);
    }

    /** The headers for an attempt that the gate has just decided. */
    public static List<Header> of(Gate gate, Attempt attempt, long nowNanos, boolean refused) {
        List<Header> headers = retryAfter(refused ? gate.retryAfterNanos(attempt, nowNanos) : Durations.NEVER);
        Layer layer = gate.tightest(attempt, nowNanos);
        if (layer != null && !(layer.limiter instanceof Permits)) {
            Terms terms = layer.terms(gate.bound().policy());
            int slot = layer.slot(attempt);
            headers.addAll(terms.headers(
                    layer.limiter.remaining(slot, nowNanos),
                    layer.limiter.resetNanos(slot, nowNanos, terms.limit()),
                    gate.bound().startEpochNanos() + nowNanos));
        }
        return headers;
    }

    /** A new list, which holds {@code Retry-After} if the wait is known and ends. */
    public static List<Header> retryAfter(long waitNanos) {
        List<Header> headers = new ArrayList<>();
        if (waitNanos < Limiter.UNKNOWN) {
            headers.add(new Header("Retry-After", Long.toString(seconds(waitNanos))));
        }
        return headers;
    }

    /** What a rule's headers say on every response. */
    public record Terms(Style style, String quotedName, long limit, long windowSeconds) {
        public static Terms of(Policy policy, Rule rule) {
            Spec<Algorithm> limiter = policy.limiterOnNode(rule);
            long limit = rule.with(limiter).gauge().full();
            // A bucket's window is the time that it takes to refill from empty.
            Rate.Fraction rate =
                    limiter.type().stated(limiter.settings()).orElseThrow().fraction();
            return new Terms(
                    policy.settings().get(Policy.HEADERS),
                    quoted(rule.settings().find(Rule.NAME).orElse("default")),
                    limit,
                    seconds(Exact.mulDivUp(limit, rate.nanos(), rate.count())));
        }

        public List<Header> headers(long remaining, long resetNanos, long nowEpochNanos) {
            long resetAt = seconds(Exact.plus(nowEpochNanos, resetNanos));
            return new Quota(quotedName, limit, windowSeconds, remaining, seconds(resetNanos), resetAt).in(style);
        }
    }

    /** What the headers say: numbers, or in an export the code that works them out. Times are in seconds. */
    public record Quota(
            String quotedName, Object limit, Object window, Object remaining, Object reset, Object resetAt) {
        public List<Header> in(Style style) {
            Header policy = new Header("RateLimit-Policy", limit + ";w=" + window);
            return switch (style) {
                case LEGACY ->
                    List.of(
                            new Header("X-RateLimit-Limit", limit.toString()),
                            new Header("X-RateLimit-Remaining", remaining.toString()),
                            new Header("X-RateLimit-Reset", resetAt.toString()));
                case DRAFT_6 ->
                    List.of(
                            new Header("RateLimit-Limit", limit.toString()),
                            new Header("RateLimit-Remaining", remaining.toString()),
                            new Header("RateLimit-Reset", reset.toString()),
                            policy);
                case DRAFT_7 ->
                    List.of(
                            new Header("RateLimit", "limit=" + limit + ", remaining=" + remaining + ", reset=" + reset),
                            policy);
                case DRAFT_8 ->
                    List.of(
                            new Header("RateLimit", quotedName + ";r=" + remaining + ";t=" + reset),
                            new Header("RateLimit-Policy", quotedName + ";q=" + limit + ";w=" + window));
                case NONE -> List.of();
            };
        }
    }

    /** A structured-field string, which holds only printable ASCII. */
    public static String quoted(String name) {
        return '"' + name.replaceAll("[^ -~]", "_").replaceAll("[\"\\\\]", "\\\\$0") + '"';
    }
}
