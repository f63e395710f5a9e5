package dev.ratelab.product.k6;

import dev.ratelab.export.LoadTestTarget;
import dev.ratelab.importing.Importer;
import dev.ratelab.product.Product;
import java.util.List;

/** The registry entry of k6. */
public final class K6Product implements Product {
    @Override
    public List<Importer> importers() {
        return List.of(new K6Importer());
    }

    @Override
    public List<LoadTestTarget> loadTests() {
        return List.of(new K6Target());
    }
}
