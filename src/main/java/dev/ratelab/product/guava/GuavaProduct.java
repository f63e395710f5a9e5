package dev.ratelab.product.guava;

import dev.ratelab.export.Target;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.product.Product;
import java.util.List;

/** The registry entry of Guava's RateLimiter. */
public final class GuavaProduct implements Product {
    @Override
    public List<Algorithm> algorithms() {
        return List.of(new Guava());
    }

    @Override
    public List<Target> targets() {
        return List.of(new GuavaTarget());
    }
}
