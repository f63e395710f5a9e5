package dev.ratelab.limiter;

import java.util.List;

/** The products' algorithms. The products lie above this package, so {@link Algorithms} finds them as a service. */
public interface AlgorithmCatalog {
    List<Algorithm> algorithms();

    List<LimiterAlias> aliases();
}
