package dev.ratelab.product.jmeter;

import dev.ratelab.importing.Importer;
import dev.ratelab.product.Product;
import java.util.List;

/** The registry entry of JMeter. */
public final class JMeterProduct implements Product {
    @Override
    public List<Importer> importers() {
        return List.of(new JMeterImporter());
    }
}
