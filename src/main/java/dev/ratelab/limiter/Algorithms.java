package dev.ratelab.limiter;

import java.util.List;

/** Every algorithm, in the order that menus and the reference list them. */
public final class Algorithms {
    public static final List<Algorithm> ALL = List.of(
            new FixedWindow(),
            new SlidingLog(),
            new SlidingCounter(),
            new SlidingSegments(),
            new TokenBucket(),
            new LeakyBucket(),
            new Gcra(),
            new Concurrency());

    private Algorithms() {}
}
