package dev.ratelab.product.resilience4j;

import dev.ratelab.importing.ConfigText;
import dev.ratelab.importing.Importer;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Imports Resilience4j's limiters from Spring Boot's application.properties. */
final class SpringPropertiesImporter implements Importer {
    private static final Pattern OWN_SETTING = Pattern.compile("(?m)^[ \t]*resilience4j\\.[\\w.-]+[ \t]*=");
    private static final Pattern SETTING = Pattern.compile("([\\w.-]+)\\s*[=:]\\s*(.*)");

    @Override
    public About about() {
        return new About(
                Message.of("product.resilience4j.import.propertiesTitle"),
                Syntax.PROPERTIES,
                ".*\\.properties",
                List.of("resilience4j"));
    }

    @Override
    public boolean recognises(ConfigText config) {
        return OWN_SETTING.matcher(config.text()).find();
    }

    /** {@link java.util.Properties} gives neither line numbers nor the documents that Spring separates with #---. */
    @Override
    public void read(ConfigText config) {
        SpringSettings reader = new SpringSettings();
        List<SpringSettings.Value> document = new ArrayList<>();
        List<String> lines = config.text().lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            Matcher setting = SETTING.matcher(lines.get(i).strip());
            if (setting.matches()) {
                document.add(new SpringSettings.Value(setting.group(1), setting.group(2), config.line(i + 1)));
            } else if (lines.get(i).matches("[#!]---")) {
                reader.readDocument(document);
                document.clear();
            }
        }
        reader.readDocument(document);
        reader.addPolicies(config.result());
    }
}
