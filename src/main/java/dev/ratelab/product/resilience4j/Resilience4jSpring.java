package dev.ratelab.product.resilience4j;

import dev.ratelab.importing.ConfigLine;
import dev.ratelab.importing.Findings;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Comparator;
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
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Reads {@code resilience4j.ratelimiter} from Spring Boot's YAML or properties. Each instance becomes a policy. */
public final class Resilience4jSpring {
    private static final String PREFIX = "resilience4j.ratelimiter.";
    private static final int DEEPEST = 7;
    private static final Pattern PROPERTY =
            Pattern.compile("[^.]+\\.[^.]+\\.(instances|backends|configs)\\.(.+)\\.([^.]+)");
    private static final Pattern SETTING = Pattern.compile("([\\w.-]+)\\s*[=:]\\s*(.*)");
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[^:}]+:(.*)}");
    private static final Set<String> HARMLESS = Set.of(
            "baseconfig",
            "registerhealthindicator",
            "allowhealthindicatortofail",
            "subscribeforevents",
            "eventconsumerbuffersize",
            "writablestacktraceenabled");

    /** What Resilience4j uses where nothing is set. */
    static final Settings DEFAULTS = Settings.NONE
            .with(Resilience4j.LIMIT_FOR_PERIOD, 50L)
            .with(Resilience4j.REFRESH_PERIOD, 500L)
            .with(Resilience4j.TIMEOUT, Settings.NONE.get(Resilience4j.TIMEOUT));

    private final Map<String, Map<String, Value>> instances = new LinkedHashMap<>();
    private final Map<String, Map<String, Value>> configs = new HashMap<>();
    private final Findings findings;

    private record Value(String key, String text, ConfigLine line) {}

    private Resilience4jSpring(Findings findings) {
        this.findings = findings;
    }

    public static void readProperties(String text, Findings findings) {
        Resilience4jSpring reader = new Resilience4jSpring(findings);
        List<Value> document = new ArrayList<>();
        List<String> lines = text.lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            Matcher setting = SETTING.matcher(lines.get(i).strip());
            if (setting.matches()) {
                document.add(new Value(setting.group(1), setting.group(2), ConfigLine.of(i + 1)));
            } else if (lines.get(i).matches("[#!]---")) {
                reader.take(document);
                document.clear();
            }
        }
        reader.take(document);
        reader.instances.forEach(reader::add);
    }

    public static void readYaml(String text, Findings findings) {
        Resilience4jSpring reader = new Resilience4jSpring(findings);
        try {
            // Composing makes no objects, so tags in the file can do nothing.
            for (Node document :
                    new Yaml(new SafeConstructor(new LoaderOptions())).composeAll(new StringReader(text))) {
                List<Value> values = new ArrayList<>();
                flatten("", document, 0, values);
                reader.take(values);
            }
        } catch (MarkedYAMLException e) {
            throw ConfigLine.of(e.getProblemMark().getLine() + 1)
                    .problem("not valid YAML: " + Words.printable(e.getProblem()));
        } catch (YAMLException e) {
            throw new InputException("not valid YAML: " + Words.printable(String.valueOf(e.getMessage())));
        }
        reader.instances.forEach(reader::add);
    }

    private static void flatten(String key, Node node, int depth, List<Value> into) {
        if (node instanceof ScalarNode scalar) {
            into.add(new Value(
                    key, scalar.getValue(), ConfigLine.of(node.getStartMark().getLine() + 1)));
        } else if (node instanceof MappingNode mapping && depth < DEEPEST) {
            List<NodeTuple> fields = new ArrayList<>(mapping.getValue());
            // What is merged in goes first, so that a mapping's own fields win.
            fields.sort(
                    Comparator.comparing(field -> !field.getKeyNode().getTag().equals(Tag.MERGE)));
            for (NodeTuple field : fields) {
                if (field.getKeyNode() instanceof ScalarNode name) {
                    String next =
                            name.getTag().equals(Tag.MERGE) ? key : (key.isEmpty() ? "" : key + ".") + name.getValue();
                    flatten(next, field.getValueNode(), depth + 1, into);
                }
            }
        }
    }

    /** Spring takes limit-for-period and limitForPeriod as one name. */
    private static String relaxed(String name) {
        return name.replaceAll("[-_]", "").toLowerCase(Locale.ROOT);
    }

    private void take(List<Value> document) {
        List<Value> own = document.stream()
                .filter(value -> relaxed(value.key).startsWith(PREFIX))
                .toList();
        Optional<Value> profile = document.stream()
                .filter(value -> relaxed(value.key).matches("spring\\.(config\\.activate\\.onprofile|profiles)"))
                .findFirst();
        if (profile.isPresent() && !own.isEmpty() && !(instances.isEmpty() && configs.isEmpty())) {
            findings.remark(
                    profile.get().line, "the limits of profile " + Words.quote(profile.get().text) + " are left out");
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
            if (!parts.matches()
                    || !(HARMLESS.contains(name)
                            || DEFAULTS.given().keySet().stream().anyMatch(name::equalsIgnoreCase))) {
                findings.leaveOut(value.line, value.key);
            }
        }
    }

    private void add(String name, Map<String, Value> own) {
        Map<String, Value> values = new HashMap<>(own);
        Set<String> seen = new HashSet<>();
        for (Value base = own.get("baseconfig"); base != null && seen.add(base.text); ) {
            Map<String, Value> config = configs.get(base.text);
            if (config == null) {
                throw base.line.problem("there is no config named " + Words.quote(base.text));
            }
            config.forEach(values::putIfAbsent);
            base = config.get("baseconfig");
        }
        configs.getOrDefault("default", Map.of()).forEach(values::putIfAbsent);
        ConfigLine line = own.values().iterator().next().line;
        Settings settings = DEFAULTS;
        for (Param<?> param : new Resilience4j().params()) {
            Value value = values.get(relaxed(param.name()));
            Settings before = settings;
            if (value == null) {
                remarkOnDefault(param, line, findings);
            } else {
                settings = value.line.within(param.name(), () -> before.withText(param, text(value, param)));
            }
        }
        Rule rule = Rule.of(new Spec<>(new Resilience4j(), settings));
        findings.remark(
                line,
                Words.quote(name)
                        + " is one limiter for all callers; the code decides which requests meet it, so here all do");
        findings.add(Policy.of(name, List.of(new Rule(rule.settings().with(Rule.KEY, List.of(Rule.Key.GLOBAL))))));
    }

    static void remarkOnDefault(Param<?> param, ConfigLine line, Findings findings) {
        findings.remark(line, param.name() + " is not set, so it is Resilience4j's default, " + DEFAULTS.text(param));
    }

    private String text(Value value, Param<?> param) {
        Matcher placeholder = PLACEHOLDER.matcher(value.text);
        String text = placeholder.matches() ? placeholder.group(1) : value.text;
        if (placeholder.matches()) {
            findings.remark(value.line, value.text + " is taken at its default");
        }
        if (!(param.kind() instanceof Kind.Span)) {
            return text;
        }
        // Spring reads a bare number as milliseconds, and ISO-8601 too.
        return text.matches("\\d+") ? text + "ms" : text.replaceFirst("(?i)^P(\\d+D)?T?", "$1");
    }
}
