package dev.ratelab.product.resilience4j;

import dev.ratelab.export.Target;
import dev.ratelab.importing.Importer;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.product.Product;
import java.util.List;

/** The registry entry of Resilience4j. */
public final class Resilience4jProduct implements Product {
    @Override
    public List<Algorithm> algorithms() {
        return List.of(new Resilience4j());
    }

    @Override
    public List<Target> targets() {
        return List.of(new Resilience4jTarget());
    }

    @Override
    public List<Importer> importers() {
        return List.of(new JavaSourceImporter(), new SpringPropertiesImporter(), new SpringYamlImporter());
    }
}
