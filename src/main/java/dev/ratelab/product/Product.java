package dev.ratelab.product;

import dev.ratelab.importing.Importer;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.LimiterAlias;
import java.nio.file.Path;
import java.util.List;

/**
 * What RateLab knows about one real product. Its package holds all of that, and {@link Products} lists it. A product
 * that can be exported to also implements {@code Target}, or {@code LoadTestTarget} if it is a load-testing tool.
 */
public interface Product {
    /** The limiters that follow rules of the product's own. */
    default List<Algorithm> algorithms() {
        return List.of();
    }

    /** Menu entries for a product whose limiter is a textbook one with certain settings. */
    default List<LimiterAlias> aliases() {
        return List.of();
    }

    /** The readers of the product's configs or load tests. */
    default List<Importer> importers() {
        return List.of();
    }

    /** The other files that importing this file would read. */
    default List<Path> includedFiles(Path file) {
        return List.of();
    }
}
