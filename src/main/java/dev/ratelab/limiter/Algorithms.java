package dev.ratelab.limiter;

import dev.ratelab.limiter.bucket.Gcra;
import dev.ratelab.limiter.bucket.LeakyBucket;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.limiter.concurrency.Concurrency;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.limiter.window.SlidingCounter;
import dev.ratelab.limiter.window.SlidingLog;
import dev.ratelab.limiter.window.SlidingSegments;
import dev.ratelab.product.aspnet.AspNetFixedWindow;
import dev.ratelab.product.aspnet.AspNetSlidingWindow;
import dev.ratelab.product.aspnet.AspNetTokenBucket;
import dev.ratelab.product.guava.Guava;
import dev.ratelab.product.nginx.Nginx;
import dev.ratelab.product.redis.RedisCounter;
import dev.ratelab.product.redis.RedisLog;
import dev.ratelab.product.redis.RedisTokenBucket;
import dev.ratelab.product.resilience4j.Resilience4j;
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
