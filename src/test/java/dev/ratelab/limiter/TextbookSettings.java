package dev.ratelab.limiter;

import dev.ratelab.model.field.Spec;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Pick;
import java.util.List;

/** Random settings for each textbook limiter, as the fields of a JSON object. */
public final class TextbookSettings {
    public static final List<String> TYPES = List.of(
            "fixed-window",
            "sliding-log",
            "sliding-counter",
            "sliding-segments",
            "token-bucket",
            "leaky-bucket",
            "gcra",
            "concurrency");

    private TextbookSettings() {}

    public static String of(String type, Pick pick) {
        String window = "'limit': %s, 'window': '%s'".formatted(pick.amount(), pick.duration());
        return switch (type) {
            case "fixed-window" ->
                window
                        + pick.maybe("anchor", "first-request")
                        + pick.maybe("countRejected", "true")
                        + pick.maybe("block", pick.duration());
            case "sliding-log" -> window + pick.maybe("countRejected", "true");
            case "sliding-counter" -> window;
            case "sliding-segments" ->
                window + ", 'segments': " + (pick.extreme() ? pick.oneOf("1", "7", "1000000") : pick.amount());
            case "token-bucket" ->
                "'capacity': %s, 'refill': '%s'".formatted(pick.amount(), pick.rate())
                        + pick.maybe("initial", pick.oneOf("0", pick.amount(), pick.amount()))
                        + pick.oneOf(
                                "",
                                ", 'refillMode': 'interval'"
                                        + pick.maybe("firstRefill", pick.oneOf("0s", pick.duration())));
            case "leaky-bucket" ->
                "'capacity': %s, 'rate': '%s'".formatted(pick.amount(), pick.rate()) + pick.maybe("mode", "meter");
            case "gcra" -> "'burst': %s, 'rate': '%s'".formatted(pick.amount(), pick.rate());
            case "concurrency" -> "'limit': " + pick.amount();
            default -> throw new IllegalArgumentException(type);
        };
    }

    /** Reads a limiter of any algorithm from JSON in single quotes. */
    public static Spec<Algorithm> parse(String json) {
        return Lab.scenario("", "", Lab.policy(json))
                .policies()
                .get(0)
                .rules()
                .get(0)
                .limiter();
    }
}
