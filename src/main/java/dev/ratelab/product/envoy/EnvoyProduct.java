package dev.ratelab.product.envoy;

import dev.ratelab.export.Target;
import dev.ratelab.product.Product;
import java.util.List;

/** The registry entry of Envoy's local rate limit. */
public final class EnvoyProduct implements Product {
    @Override
    public List<Target> targets() {
        return List.of(new EnvoyTarget());
    }
}
