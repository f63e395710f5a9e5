package dev.ratelab.policy;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Exact;
import dev.ratelab.model.Rate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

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
        BiConsumer<String, Object> add = (name, value) -> headers.add(new Header(name, value.toString()));
        switch (bound.policy().settings().get(Policy.HEADERS)) {
            case LEGACY -> {
                add.accept("X-RateLimit-Limit", limit);
                add.accept("X-RateLimit-Remaining", remaining);
                add.accept("X-RateLimit-Reset", seconds(Exact.plus(bound.startEpochNanos() + nowNanos, resetNanos)));
            }
            case DRAFT_6 -> {
                add.accept("RateLimit-Limit", limit);
                add.accept("RateLimit-Remaining", remaining);
                add.accept("RateLimit-Reset", reset);
                add.accept("RateLimit-Policy", limit + ";w=" + window);
            }
            case DRAFT_7 -> {
                add.accept("RateLimit", "limit=" + limit + ", remaining=" + remaining + ", reset=" + reset);
                add.accept("RateLimit-Policy", limit + ";w=" + window);
            }
            case DRAFT_8 -> {
                String name = quoted(rule.settings().find(Rule.NAME).orElse("default"));
                add.accept("RateLimit", name + ";r=" + remaining + ";t=" + reset);
                add.accept("RateLimit-Policy", name + ";q=" + limit + ";w=" + window);
            }
            case NONE -> {}
        }
    }

    /** A structured-field string, which holds only printable ASCII. */
    private static String quoted(String name) {
        return '"' + name.replaceAll("[^ -~]", "_").replaceAll("[\"\\\\]", "\\\\$0") + '"';
    }
}
