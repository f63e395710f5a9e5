package dev.ratelab.product.aspnet;

import dev.ratelab.importing.AppSettings;
import dev.ratelab.importing.ConfigText;
import dev.ratelab.importing.Importer;
import dev.ratelab.importing.JsonValue;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.Alert;
import dev.ratelab.policy.AllowlistEntry;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a {@code RateLimiting} section of the kind that applications define for themselves. */
final class RateLimitingSectionImporter implements Importer {
    private static final String SECTION = "RateLimiting";
    private static final Pattern TIME_SPAN = Pattern.compile("(?:(\\d+)\\.)?(\\d+):(\\d+):([\\d.]+)");
    private static final Pattern ENDPOINT = Pattern.compile("(?:([A-Za-z*]+)\\s*[: ]\\s*)?(\\S+)");

    @Override
    public About about() {
        return AppSettings.about(SECTION);
    }

    @Override
    public void read(ConfigText config) {
        config.result().add(policy(config.json().require(SECTION)));
    }

    private static Policy policy(JsonValue section) {
        section.line().note("product.aspnet.import.assumedAlgorithm");
        List<Rule> rules = new ArrayList<>();
        for (JsonValue written : section.all("Rules")) {
            JsonValue endpoint = written.require("Endpoint");
            Settings match = endpoint.as(RateLimitingSectionImporter::match);
            Settings rule = rule(
                    endpoint.text(),
                    written.require("Limit"),
                    written.find("Period").orElseGet(() -> section.require("Period")));
            rules.add(new Rule(match.given().isEmpty() ? rule : rule.with(Rule.MATCH, match)));
            written.noteUnreadFields();
        }
        section.find("DefaultLimit").ifPresent(limit -> {
            Settings rule = rule("default", limit, section.require("Period"));
            List<Settings> taken = rules.stream().map(Rule::match).distinct().toList();
            if (taken.contains(Settings.NONE)) {
                limit.line().note("product.aspnet.import.unusedDefault");
            } else {
                rules.add(new Rule(taken.isEmpty() ? rule : rule.with(Rule.EXCEPT, taken)));
            }
        });
        Settings policy = Settings.NONE.with(Policy.NAME, SECTION);
        policy = section.flag("Enabled", true) ? policy : policy.with(Policy.ENABLED, false);
        List<AllowlistEntry> allowed = section.all("ClientWhitelist").stream()
                .map(entry -> entry.as(AllowlistEntry::parse))
                .toList();
        policy = allowed.isEmpty() ? policy : policy.with(Policy.ALLOW, allowed);
        long spanNanos = section.find("Period")
                .map(period -> period.as(RateLimitingSectionImporter::period))
                .orElse(Durations.MINUTE);
        List<Settings> alerts = section.find("AlertThresholds")
                .map(node -> alerts(node, spanNanos))
                .orElse(List.of());
        section.noteUnreadFields();
        return new Policy(alerts.isEmpty() ? policy : policy.with(Policy.ALERTS, alerts)).withRules(rules);
    }

    private static Settings rule(String name, JsonValue limit, JsonValue period) {
        long count = limit.as(new Kind.Count(0, InputLimits.COUNT)::parse);
        return Rule.of(AppSettings.limiter(count, period.as(RateLimitingSectionImporter::period), limit.line()))
                .settings()
                .with(Rule.NAME, name);
    }

    /** Reads "*", "/api/*", "POST /login" or "post:/login". */
    private static Settings match(String text) {
        Matcher parts = ENDPOINT.matcher(text.strip());
        if (!parts.matches()) {
            throw InputException.of("product.aspnet.import.notEndpoint", Words.quote(text));
        }
        String path = parts.group(2).replaceAll("\\{[^}]*}", "*");
        return AppSettings.match(
                Objects.requireNonNullElse(parts.group(1), "*"), path.matches("[/*].*") ? path : "/" + path);
    }

    /** Reads 1m, a TimeSpan such as 00:01:00, or a number of seconds. */
    private static long period(String text) {
        Matcher span = TIME_SPAN.matcher(text.strip());
        return Kinds.POSITIVE_DURATION.parse(
                span.matches()
                        ? "%sd%sh%sm%ss"
                                .formatted(
                                        Objects.requireNonNullElse(span.group(1), "0"),
                                        span.group(2),
                                        span.group(3),
                                        span.group(4))
                        : text.matches("[\\d.]+") ? text + "s" : text);
    }

    private static List<Settings> alerts(JsonValue thresholds, long spanNanos) {
        Settings span = Settings.NONE.with(Alert.SPAN, spanNanos);
        List<Settings> alerts = Stream.of(
                        thresholds
                                .find("RejectionRate")
                                .map(rate -> span.with(Alert.REJECTED, rate.as(RateLimitingSectionImporter::share))),
                        thresholds
                                .find("RequestCount")
                                .map(count -> span.with(Alert.REQUESTS, count.as(Alert.REQUESTS.kind()::parse))))
                .flatMap(Optional::stream)
                .toList();
        thresholds.noteUnreadFields();
        return alerts;
    }

    /** 0.1, 10 and 10% are all a tenth. */
    private static double share(String text) {
        if (text.endsWith("%")) {
            return Kinds.SHARE.parse(text);
        }
        BigDecimal number = Numbers.parse(text);
        return Kinds.SHARE.parse(
                (number.compareTo(BigDecimal.ONE) > 0 ? number : number.movePointRight(2)).toPlainString() + "%");
    }
}
