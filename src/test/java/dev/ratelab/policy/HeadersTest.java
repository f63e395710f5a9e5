package dev.ratelab.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.analysis.replay.Checkpoints;
import dev.ratelab.analysis.replay.Explainer;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.testing.Lab;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class HeadersTest {
    /** The headers on the last of a burst, 30 s into a minute. */
    private static List<String> headers(String style, int requests, String rules) {
        RunSetup setup = Lab.setup(Lab.scenario(
                "",
                "{'pattern': {'type': 'bursts', 'at': ['30s'], 'size': %d}}".formatted(requests),
                "{'headers': '%s', 'rules': [%s]}".formatted(style, rules)));
        return Explainer.ofRequest(Checkpoints.none(setup), requests - 1, 0, Progress.NONE)
                .orElseThrow()
                .headers()
                .stream()
                .map(Headers.Header::toString)
                .toList();
    }

    private static String rule(String fields, String limiter) {
        return "{%s 'limiter': %s}".formatted(fields, limiter);
    }

    @Test
    void eachStyle() {
        String rule = rule("", Lab.window("fixed-window", 100, "1m"));
        assertThat(headers("legacy", 50, rule))
                .containsExactly(
                        "X-RateLimit-Limit: 100",
                        "X-RateLimit-Remaining: 50",
                        "X-RateLimit-Reset: "
                                + Instant.parse("2026-01-01T00:01:00Z").getEpochSecond());
        assertThat(headers("draft-6", 50, rule))
                .containsExactly(
                        "RateLimit-Limit: 100",
                        "RateLimit-Remaining: 50",
                        "RateLimit-Reset: 30",
                        "RateLimit-Policy: 100;w=60");
        assertThat(headers("draft-7", 50, rule))
                .containsExactly("RateLimit: limit=100, remaining=50, reset=30", "RateLimit-Policy: 100;w=60");
        assertThat(headers("draft-8", 50, rule))
                .containsExactly("RateLimit: \"default\";r=50;t=30", "RateLimit-Policy: \"default\";q=100;w=60");
        assertThat(headers("none", 50, rule)).isEmpty();
    }

    @Test
    void retryAfterIsRoundedUp() {
        assertThat(headers("none", 2, rule("", Lab.bucket(1, "7/3s")))).containsExactly("Retry-After: 1");
        assertThat(headers("none", 2, rule("", Lab.bucket(1, "1/2s")))).containsExactly("Retry-After: 2");
        assertThat(headers("legacy", 2, rule("", "{'type': 'concurrency', 'limit': 1}")))
                .isEmpty();
    }

    @Test
    void describeTheEnforcedRuleWithTheLeastRoom() {
        String rules = String.join(
                ",",
                rule("'name': 'loose',", Lab.bucket(100, "1/s")),
                rule("'name': 'tight',", Lab.bucket(10, "2/s")),
                rule("'name': 'trial', 'dryRun': true,", Lab.bucket(1, "1/s")));
        assertThat(headers("draft-8", 4, rules))
                .containsExactly("RateLimit: \"tight\";r=6;t=2", "RateLimit-Policy: \"tight\";q=10;w=5");
    }

    @Test
    void aRulesNameStaysText() {
        assertThat(headers("draft-8", 1, rule("'name': 'a\\'\\r\\nX: 1',", Lab.bucket(1, "1/s")))
                        .get(0))
                .isEqualTo("RateLimit: \"a\\\"__X: 1\";r=0;t=1");
    }
}
