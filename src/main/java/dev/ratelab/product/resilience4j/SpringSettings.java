package dev.ratelab.product.resilience4j;

import dev.ratelab.importing.ConfigLine;
import dev.ratelab.importing.ImportContext;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code resilience4j.ratelimiter} from Spring Boot's YAML or properties. Each instance becomes a policy. */
final class SpringSettings {
    private static final String PREFIX = "resilience4j.ratelimiter.";

    private static final Pattern PROPERTY =
            Pattern.compile("[^.]+\\.[^.]+\\.(instances|backends|configs)\\.(.+)\\.([^.]+)");

    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[^:}]+:(.*)}");
    private static final String HARMLESS = "baseconfig|registerhealthindicator|allowhealthindicatortofail"
            + "|subscribeforevents|eventconsumerbuffersize|writablestacktraceenabled";
    private static final String PROFILE = "spring\\.(config\\.activate\\.onprofile|profiles)";

    /** What Resilience4j uses where nothing is set. */
    static final Settings DEFAULTS = Settings.NONE
            .with(Resilience4j.LIMIT_FOR_PERIOD, 50L)
            .with(Resilience4j.REFRESH_PERIOD, 500L)
            .with(Resilience4j.TIMEOUT, Settings.NONE.get(Resilience4j.TIMEOUT));

    private final Map<String, Map<String, Value>> instances = new LinkedHashMap<>();
    private final Map<String, Map<String, Value>> configs = new HashMap<>();

    record Value(String key, String text, ConfigLine line) {}

    /** Call this after the last document. */
    void addPolicies(ImportContext config) {
        instances.forEach((name, own) -> config.add(policy(name, own)));
    }

    /** Spring takes limit-for-period and limitForPeriod as one name. */
    private static String relaxed(String name) {
        return name.replaceAll("[-_]", "").toLowerCase(Locale.ROOT);
    }

    /** A file may hold several documents, each for one of Spring's profiles. */
    void readDocument(List<Value> document) {
        List<Value> own = new ArrayList<>(document);
        own.removeIf(value -> !relaxed(value.key).startsWith(PREFIX));
        Optional<Value> profile = document.stream()
                .filter(value -> relaxed(value.key).matches(PROFILE))
                .findFirst();
        if (profile.isPresent() && !own.isEmpty() && !(instances.isEmpty() && configs.isEmpty())) {
            profile.get().line.note("product.resilience4j.import.otherProfile", Words.quote(profile.get().text));
            return;
        }
        for (Value value : own) {
            Matcher parts = PROPERTY.matcher(value.key);
            if (parts.matches()) {
                (parts.group(1).equals("configs") ? configs : instances)
                        .computeIfAbsent(parts.group(2), unused -> new LinkedHashMap<>())
                        .put(relaxed(parts.group(3)), value);
            }
            String name = relaxed(value.key.substring(value.key.lastIndexOf('.') + 1));
            boolean isRead = DEFAULTS.given().keySet().stream().anyMatch(name::equalsIgnoreCase);
            if (!parts.matches() || !(isRead || name.matches(HARMLESS))) {
                value.line.leaveOut(value.key);
            }
        }
    }

    private Policy policy(String name, Map<String, Value> own) {
        Map<String, Value> values = new HashMap<>(own);
        Set<String> seen = new HashSet<>();
        for (Value base = own.get("baseconfig"); base != null && seen.add(base.text); ) {
            Map<String, Value> config = configs.get(base.text);
            if (config == null) {
                throw base.line.problem("product.resilience4j.import.unknownConfig", Words.quote(base.text));
            }
            config.forEach(values::putIfAbsent);
            base = config.get("baseconfig");
        }
        configs.getOrDefault("default", Map.of()).forEach(values::putIfAbsent);
        ConfigLine line = own.values().iterator().next().line;
        Settings settings = DEFAULTS;
        for (Param<?> param : new Resilience4j().params()) {
            Value value = values.get(relaxed(param.name()));

            if (value == null) {
                noteDefault(param, line);
            } else {
                settings = value.line.set(param.name(), settings, param, text(value, param));
            }
        }
        Rule rule = Rule.of(new Spec<>(new Resilience4j(), settings));
        line.note("product.resilience4j.import.sharedInstance", Words.quote(name));
        return Policy.of(name, List.of(new Rule(rule.settings().with(Rule.KEY, List.of(Rule.Key.GLOBAL)))));
    }

    static void noteDefault(Param<?> param, ConfigLine line) {
        line.note("product.resilience4j.import.defaultValue", param.name(), DEFAULTS.text(param));
    }

    private String text(Value value, Param<?> param) {
        Matcher placeholder = PLACEHOLDER.matcher(value.text);
        String text = placeholder.matches() ? placeholder.group(1) : value.text;
        if (placeholder.matches()) {
            value.line.note("product.resilience4j.import.placeholder", value.text);
        }
        if (!(param.kind() instanceof Kind.Duration)) {
            return text;
        }
        // Spring reads a bare number as milliseconds, and ISO-8601 too.
        return text.matches("\\d+") ? text + "ms" : text.replaceFirst("(?i)^P(\\d+D)?T?", "$1");
    }
}
