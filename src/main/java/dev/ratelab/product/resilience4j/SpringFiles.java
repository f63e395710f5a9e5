package dev.ratelab.product.resilience4j;

import dev.ratelab.importing.ImportContext;
import dev.ratelab.importing.Importer;
import dev.ratelab.importing.Importer.Syntax;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.product.resilience4j.SpringSettings.Value;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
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

/** Reads Spring Boot's application.properties or application.yml into keys and values for {@link SpringSettings}. */
final class SpringFiles {
    private static final Pattern OWN_PROPERTY = Pattern.compile("(?m)^[ \t]*resilience4j\\.[\\w.-]+[ \t]*=");
    private static final Pattern OWN_YAML_KEY = Pattern.compile("(?m)^[ \t\"']*resilience4j\\b");
    private static final Pattern PROPERTY = Pattern.compile("([\\w.-]+)\\s*[=:]\\s*(.*)");
    private static final int DEEPEST = 7;

    private SpringFiles() {}

    static Importer properties() {
        String title = "product.resilience4j.import.propertiesTitle";
        return new Importer(title, Syntax.PROPERTIES, ".*\\.properties", SpringFiles::readProperties)
                .recognisedBy(config -> OWN_PROPERTY.matcher(config.text()).find());
    }

    static Importer yaml() {
        return new Importer("product.resilience4j.import.yamlTitle", Syntax.YAML, ".*\\.ya?ml", SpringFiles::readYaml)
                .recognisedBy(config -> OWN_YAML_KEY.matcher(config.text()).find());
    }

    /** {@link java.util.Properties} gives neither line numbers nor the documents that Spring separates with #---. */
    private static void readProperties(ImportContext config) {
        SpringSettings settings = new SpringSettings();
        List<Value> document = new ArrayList<>();
        List<String> lines = config.text().lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            Matcher property = PROPERTY.matcher(lines.get(i).strip());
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
        SpringSettings settings = new SpringSettings();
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
}
