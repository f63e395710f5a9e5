package dev.ratelab.product.redis;

import dev.ratelab.limiter.Millis;
import dev.ratelab.limiter.ProductAlgorithm;
import dev.ratelab.limiter.window.Windowed;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.List;

/** What the two Redis recipes for a window share: whole milliseconds, and a count of requests and not of cost. */
public interface RedisWindow extends ProductAlgorithm, Windowed {
    /** Redis keeps time in whole milliseconds. */
    long TICK_MICROS = 1000;

    @Override
    default Message caveat() {
        return Message.of("product.redis.limiter.redisWindowCaveat");
    }

    @Override
    default List<Param<?>> params() {
        return List.of(LIMIT, WINDOW);
    }

    @Override
    default void check(Settings settings) {
        Millis.checkWhole(settings, WINDOW);
    }

    @Override
    default boolean weighsCost() {
        return false;
    }
}
