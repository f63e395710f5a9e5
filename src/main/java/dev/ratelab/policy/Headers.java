package dev.ratelab.policy;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Exact;
import dev.ratelab.model.Rate;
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
        List<Header> headers = new ArrayList<>();
        long waitNanos = refused ? gate.retryAfterNanos(attempt, nowNanos) : Durations.NEVER;
        if (waitNanos < Limiter.UNKNOWN) {
            headers.add(new Header("Retry-After", Long.toString(seconds(waitNanos))));
        }
        Layer layer = gate.tightest(attempt, nowNanos);
        if (layer != null && !layer.rule().lendsPermits()) {
            addQuota(headers, gate.bound(), layer, layer.slot(attempt), nowNanos);
        }
        return headers;
    }

    private static void addQuota(List<Header> headers, BoundPolicy bound, Layer layer, int slot, long nowNanos) {
        Rule rule = layer.rule().with(bound.policy().limiterOnNode(layer.rule()));
        long limit = rule.gauge().full();
        long remaining = layer.limiter().remaining(slot, nowNanos);
        long resetNanos = layer.limiter().resetNanos(slot, nowNanos, limit);
        long reset = seconds(resetNanos);
        // A bucket's window is the time that it takes to refill from empty.
        Rate.Fraction rate = rule.limiter()
                .type()
                .stated(rule.limiter().settings())
                .orElseThrow()
                .fraction();
        long window = seconds(Exact.mulDivUp(limit, rate.nanos(), rate.count()));
        long resetAt = seconds(Exact.plus(bound.startEpochNanos() + nowNanos, resetNanos));
        String name = quoted(rule.settings().find(Rule.NAME).orElse("default"));
        headers.addAll(new Quota(name, limit, window, remaining, reset, resetAt)
                .in(bound.policy().settings().get(Policy.HEADERS)));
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
