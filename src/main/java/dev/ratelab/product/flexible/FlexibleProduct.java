package dev.ratelab.product.flexible;

import dev.ratelab.export.Target;
import dev.ratelab.limiter.LimiterAlias;
import dev.ratelab.model.Durations;
import dev.ratelab.product.Product;
import dev.ratelab.text.Message;
import java.util.List;

/** The registry entry of rate-limiter-flexible. */
public final class FlexibleProduct implements Product {
    @Override
    public List<LimiterAlias> aliases() {
        return List.of(new LimiterAlias(
                "rate-limiter-flexible",
                Message.of("product.flexible.alias.summary"),
                LimiterAlias.firstRequestWindow(10, 10 * Durations.SECOND)));
    }

    @Override
    public List<Target> targets() {
        return List.of(new FlexibleTarget());
    }
}
