package dev.ratelab.limiter;

import dev.ratelab.limiter.bucket.Gcra;
import dev.ratelab.limiter.bucket.LeakyBucket;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.limiter.concurrency.Concurrency;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.limiter.window.SlidingCounter;
import dev.ratelab.limiter.window.SlidingLog;
import dev.ratelab.limiter.window.SlidingSegments;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** Every algorithm, in the order that menus and the reference list them. */
public final class Algorithms {
    private static final AlgorithmCatalog PRODUCTS =
            ServiceLoader.load(AlgorithmCatalog.class).findFirst().orElseThrow();

    private static final List<Algorithm> TEXTBOOK = List.of(
            new FixedWindow(),
            new SlidingLog(),
            new SlidingCounter(),
            new SlidingSegments(),
            new TokenBucket(),
            new LeakyBucket(),
            new Gcra(),
            new Concurrency());

    public static final List<Algorithm> ALL =
            Stream.concat(TEXTBOOK.stream(), PRODUCTS.algorithms().stream()).toList();

    private Algorithms() {}

    /** The products that are a textbook algorithm with certain settings. */
    public static List<LimiterAlias> aliases() {
        return PRODUCTS.aliases();
    }
}
