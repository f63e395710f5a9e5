package dev.ratelab.product.nginx;

import dev.ratelab.export.Target;
import dev.ratelab.importing.Importer;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.product.Product;
import java.util.List;

/** The registry entry of nginx. */
public final class NginxProduct implements Product {
    @Override
    public List<Algorithm> algorithms() {
        return List.of(new Nginx());
    }

    @Override
    public List<Target> targets() {
        return List.of(new NginxTarget());
    }

    @Override
    public List<Importer> importers() {
        return List.of(new NginxImporter());
    }
}
