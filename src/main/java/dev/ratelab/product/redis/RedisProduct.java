package dev.ratelab.product.redis;

import dev.ratelab.export.Target;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.product.Product;
import java.util.List;

/** The registry entry of Redis. */
public final class RedisProduct implements Product {
    @Override
    public List<Algorithm> algorithms() {
        return List.of(new RedisCounter(), new RedisLog(), new RedisTokenBucket());
    }

    @Override
    public List<Target> targets() {
        return List.of(new RedisTarget());
    }
}
