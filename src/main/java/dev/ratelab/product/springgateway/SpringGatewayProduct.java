package dev.ratelab.product.springgateway;

import dev.ratelab.export.Target;
import dev.ratelab.product.Product;
import java.util.List;

/** The registry entry of Spring Cloud Gateway. */
public final class SpringGatewayProduct implements Product {
    @Override
    public List<Target> targets() {
        return List.of(new GatewayTarget());
    }
}
