package dev.ratelab.limiter;

import java.util.List;

/**
 * The algorithms that the products add. The products lie above this package, so {@link Algorithms} finds their registry
 * as a service.
 */
public interface AlgorithmCatalog {
    List<Algorithm> algorithms();

    List<LimiterAlias> aliases();
}
