package dev.ratelab.product;

import dev.ratelab.export.LoadTestTarget;
import dev.ratelab.export.Target;
import dev.ratelab.importing.Importer;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.LimiterAlias;
import java.util.List;

/** What RateLab knows about one real product. Its package holds all of that, and {@link Products} lists it. */
public interface Product {
    /** The limiters that follow rules of the product's own. */
    default List<Algorithm> algorithms() {
        return List.of();
    }

    /** Menu entries for a product whose limiter is a textbook one with certain settings. */
    default List<LimiterAlias> aliases() {
        return List.of();
    }

    /** The configs that a policy can be exported to. */
    default List<Target> targets() {
        return List.of();
    }

    /** The readers of the product's configs or load tests. */
    default List<Importer> importers() {
        return List.of();
    }

    /** The load tests that a scenario's traffic can be exported to. */
    default List<LoadTestTarget> loadTests() {
        return List.of();
    }
}
