package dev.ratelab.product.aspnetcoreratelimit;

import dev.ratelab.export.Target;
import dev.ratelab.importing.Importer;
import dev.ratelab.product.Product;
import java.util.List;

/** The registry entry of the AspNetCoreRateLimit library. */
public final class AspNetCoreRateLimitProduct implements Product {
    @Override
    public List<Target> targets() {
        return List.of(new AspNetCoreRateLimitTarget());
    }

    @Override
    public List<Importer> importers() {
        return List.of(new AspNetCoreRateLimitImporter());
    }
}
