package dev.ratelab.product.resilience4j;

import dev.ratelab.importing.ConfigText;
import dev.ratelab.importing.Importer;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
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

/** Imports Resilience4j's limiters from Spring Boot's application.yml. */
final class SpringYamlImporter implements Importer {
    private static final Pattern OWN_KEY = Pattern.compile("(?m)^[ \t\"']*resilience4j\\b");
    private static final int DEEPEST = 7;

    @Override
    public About about() {
        return new About(
                Message.of("product.resilience4j.import.yamlTitle"),
                Syntax.YAML,
                ".*\\.ya?ml",
                List.of("resilience4j"));
    }

    @Override
    public boolean recognises(ConfigText config) {
        return OWN_KEY.matcher(config.text()).find();
    }

    @Override
    public void read(ConfigText config) {
        SpringSettings reader = new SpringSettings();
        try {
            // Composing creates no Java objects from tags, so a file cannot run any code.
            for (Node document :
                    new Yaml(new SafeConstructor(new LoaderOptions())).composeAll(new StringReader(config.text()))) {
                List<SpringSettings.Value> values = new ArrayList<>();
                flatten("", document, 0, config, values);
                reader.readDocument(values);
            }
        } catch (MarkedYAMLException e) {
            throw config.line(e.getProblemMark().getLine() + 1)
                    .problem("product.resilience4j.import.notYaml", Words.printable(e.getProblem()));
        } catch (YAMLException e) {
            throw InputException.of(
                    "product.resilience4j.import.notYaml", Words.printable(String.valueOf(e.getMessage())));
        }
        reader.addPolicies(config.result());
    }

    /** Turns nested mappings into keys with dots, as a properties file has them. */
    private static void flatten(String key, Node node, int depth, ConfigText config, List<SpringSettings.Value> into) {
        if (node instanceof ScalarNode scalar) {
            into.add(new SpringSettings.Value(
                    key, scalar.getValue(), config.line(node.getStartMark().getLine() + 1)));
        } else if (node instanceof MappingNode mapping && depth < DEEPEST) {
            List<NodeTuple> fields = new ArrayList<>(mapping.getValue());
            // What is merged in goes first, so that a mapping's own fields win.
            fields.sort(
                    Comparator.comparing(field -> !field.getKeyNode().getTag().equals(Tag.MERGE)));
            for (NodeTuple field : fields) {
                if (field.getKeyNode() instanceof ScalarNode name) {
                    String next =
                            name.getTag().equals(Tag.MERGE) ? key : (key.isEmpty() ? "" : key + ".") + name.getValue();
                    flatten(next, field.getValueNode(), depth + 1, config, into);
                }
            }
        }
    }
}
