package dev.ratelab.product.express;

import dev.ratelab.export.Target;
import dev.ratelab.limiter.LimiterAlias;
import dev.ratelab.model.Durations;
import dev.ratelab.product.Product;
import dev.ratelab.text.Message;
import java.util.List;

/** The registry entry of express-rate-limit. */
public final class ExpressProduct implements Product {
    @Override
    public List<LimiterAlias> aliases() {
        return List.of(new LimiterAlias(
                "express-rate-limit",
                Message.of("product.express.alias.summary"),
                LimiterAlias.firstRequestWindow(10, 10 * Durations.SECOND)));
    }

    @Override
    public List<Target> targets() {
        return List.of(new ExpressTarget());
    }
}
