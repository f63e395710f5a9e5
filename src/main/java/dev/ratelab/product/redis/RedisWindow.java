package dev.ratelab.product.redis;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.List;

/** What the two Redis recipes for a window share: whole milliseconds, and a count of requests and not of cost. */
interface RedisWindow extends Algorithm {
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
        checkWholeMillis(settings, WINDOW);
    }

    @Override
    default boolean weighsCost() {
        return false;
    }

    static void checkWholeMillis(Settings settings, Param<Long> param) {
        if (settings.get(param) % Durations.MILLISECOND != 0) {
            throw InputException.of("product.redis.limiter.wholeMilliseconds", param.name());
        }
    }
}
