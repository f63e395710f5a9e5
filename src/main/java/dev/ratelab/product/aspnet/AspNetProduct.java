package dev.ratelab.product.aspnet;

import dev.ratelab.export.Target;
import dev.ratelab.importing.Importer;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.product.Product;
import java.util.List;

/** The registry entry of ASP.NET Core's middleware. */
public final class AspNetProduct implements Product {
    @Override
    public List<Algorithm> algorithms() {
        return List.of(new AspNetFixedWindow(), new AspNetSlidingWindow(), new AspNetTokenBucket());
    }

    @Override
    public List<Target> targets() {
        return List.of(new AspNetTarget());
    }

    @Override
    public List<Importer> importers() {
        return List.of(new RateLimitingSectionImporter());
    }
}
