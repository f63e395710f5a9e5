package dev.ratelab.product.bucket4j;

import dev.ratelab.export.Target;
import dev.ratelab.limiter.LimiterAlias;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.field.Spec;
import dev.ratelab.product.Product;
import dev.ratelab.text.Message;
import java.util.List;

/** The registry entry of Bucket4j. */
public final class Bucket4jProduct implements Product {
    @Override
    public List<LimiterAlias> aliases() {
        return List.of(new LimiterAlias(
                "Bucket4j", Message.of("product.bucket4j.alias.summary"), Spec.starter(new TokenBucket())));
    }

    @Override
    public List<Target> targets() {
        return List.of(new Bucket4jTarget());
    }
}
