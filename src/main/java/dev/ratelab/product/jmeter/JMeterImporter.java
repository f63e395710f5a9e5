package dev.ratelab.product.jmeter;

import dev.ratelab.importing.ConfigText;
import dev.ratelab.importing.Importer;
import dev.ratelab.text.Message;
import java.util.List;

/** Imports a JMeter plan as traffic. */
final class JMeterImporter implements Importer {
    @Override
    public About about() {
        return new About(Message.of("product.jmeter.import.title"), Syntax.XML, ".*\\.jmx", List.of("<jmeterTestPlan"));
    }

    /** Takes any XML, so that the user hears what is wrong with it. */
    @Override
    public boolean recognises(ConfigText config) {
        return config.text().stripLeading().startsWith("<");
    }

    @Override
    public void read(ConfigText config) {
        new JMeterPlan(config).read();
    }
}
