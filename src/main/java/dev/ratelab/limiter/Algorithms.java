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
            new Concurrency(),
            new Nginx(),
            new Guava(),
            new Resilience4j(),
            new AspNetFixedWindow(),
            new AspNetSlidingWindow(),
            new AspNetTokenBucket(),
            new RedisCounter(),
            new RedisLog(),
            new RedisTokenBucket());

    private Algorithms() {}
}
