package dev.ratelab.product.resilience4j;

import dev.ratelab.importing.ConfigLine;
import dev.ratelab.importing.ImportContext;
import dev.ratelab.importing.Importer;
import dev.ratelab.importing.Importer.Syntax;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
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
import java.util.stream.Stream;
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
final class SpringImporter {
    private static final Pattern OWN_PROPERTY = Pattern.compile("(?m)^[ \t]*resilience4j\\.[\\w.-]+[ \t]*=");
    private static final Pattern OWN_YAML_KEY = Pattern.compile("(?m)^[ \t\"']*resilience4j\\b");
    private static final Pattern LINE = Pattern.compile("([\\w.-]+)\\s*[=:]\\s*(.*)");
    private static final int DEEPEST = 7;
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

    private record Value(String key, String text, ConfigLine line) {}

    static Importer properties() {
        String title = "product.resilience4j.import.propertiesTitle";
        return new Importer(title, Syntax.PROPERTIES, ".*\\.properties", SpringImporter::readProperties)
                .recognisedBy(config -> OWN_PROPERTY.matcher(config.text()).find());
    }

    static Importer yaml() {
        return new Importer(
                        "product.resilience4j.import.yamlTitle", Syntax.YAML, ".*\\.ya?ml", SpringImporter::readYaml)
                .recognisedBy(config -> OWN_YAML_KEY.matcher(config.text()).find());
    }

    /** {@link java.util.Properties} gives neither line numbers nor the documents that Spring separates with #---. */
    private static void readProperties(ImportContext config) {
        SpringImporter settings = new SpringImporter();
        List<Value> document = new ArrayList<>();
        List<String> lines = config.text().lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            Matcher property = LINE.matcher(lines.get(i).strip());
            if (property.matches()) {
                document.add(new Value(property.group(1), property.group(2), config.line(i + 1)));
            } else if (lines.get(i).matches("[#!]---")) {
                settings.readDocument(document);
                document.clear();
            }
        }
        settings.readDocument(document);
        settings.addPolicies(config);
    }

    private static void readYaml(ImportContext config) {
        SpringImporter settings = new SpringImporter();
        try {
            // Composing creates no Java objects from tags, so a file cannot run any code.
            Yaml yaml = new Yaml(new SafeConstructor(new LoaderOptions()));
            for (Node document : yaml.composeAll(new StringReader(config.text()))) {
                List<Value> values = new ArrayList<>();
                flatten("", document, 0, config, values);
                settings.readDocument(values);
            }
        } catch (MarkedYAMLException e) {
            throw config.line(e.getProblemMark().getLine() + 1)
                    .problem("product.resilience4j.import.notYaml", Words.printable(e.getProblem()));
        } catch (YAMLException e) {
            throw InputException.of(
                    "product.resilience4j.import.notYaml", Words.printable(String.valueOf(e.getMessage())));
        }
        settings.addPolicies(config);
    }

    /** Turns nested mappings into keys with dots, as a properties file has them. */
    private static void flatten(String key, Node node, int depth, ImportContext config, List<Value> into) {
        if (node instanceof ScalarNode scalar) {
            into.add(new Value(
                    key, scalar.getValue(), config.line(node.getStartMark().getLine() + 1)));
        } else if (node instanceof MappingNode mapping && depth < DEEPEST) {
            List<NodeTuple> fields = new ArrayList<>(mapping.getValue());
            // What is merged in goes first, so that a mapping's own fields win.
            fields.sort(Comparator.comparing(field -> !isMerge(field)));
            for (NodeTuple field : fields) {
                if (field.getKeyNode() instanceof ScalarNode name) {
                    String next = isMerge(field) ? key : (key.isEmpty() ? "" : key + ".") + name.getValue();
                    flatten(next, field.getValueNode(), depth + 1, config, into);
                }
            }
        }
    }

    private static boolean isMerge(NodeTuple field) {
        return field.getKeyNode().getTag().equals(Tag.MERGE);
    }

    private void addPolicies(ImportContext config) {
        instances.forEach((name, own) -> config.add(policy(name, own)));
    }

    /** Spring takes limit-for-period and limitForPeriod as one name. */
    private static String relaxed(String name) {
        return name.replaceAll("[-_]", "").toLowerCase(Locale.ROOT);
    }

    /** A file may hold several documents, each for one of Spring's profiles. */
    private void readDocument(List<Value> document) {
        List<Value> own = new ArrayList<>(document);
        own.removeIf(value -> !relaxed(value.key).startsWith(PREFIX));
        Stream<Value> profiles =
                document.stream().filter(value -> relaxed(value.key).matches(PROFILE));
        Optional<Value> profile = profiles.findFirst();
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
        Rule rule = new Rule(Settings.NONE.with(Rule.KEY, List.of(Rule.Key.GLOBAL)))
                .with(new Spec<>(new Resilience4j(), settings));
        line.note("product.resilience4j.import.sharedInstance", Words.quote(name));
        return Policy.of(name, List.of(rule));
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
        // Spring reads a bare number as milliseconds, and ISO-8601 too.
        String duration = text.matches("\\d+") ? text + "ms" : text.replaceFirst("(?i)^P(\\d+D)?T?", "$1");
        return param.kind() instanceof Kind.Duration ? duration : text;
    }
}
