package dev.ratelab.product.redis;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** What the two Redis recipes for a window share: whole milliseconds, and a count of requests and not of cost. */
abstract class RedisWindow extends Algorithm {
    private static final long MILLISECOND_MICROS = 1000;

    RedisWindow(String type, String titleKey, String summaryKey) {
        super(type, titleKey, summaryKey, LIMIT, WINDOW);
    }

    @Override
    public Message caveat() {
        return Message.of("product.redis.limiter.windowCaveat");
    }

    @Override
    public void check(Settings settings) {
        checkWholeMillis(settings, WINDOW);
    }

    @Override
    public boolean weighsCost() {
        return false;
    }

    @Override
    public Optional<StoreScript> storeScript(Settings settings) {
        boolean log = shape(settings) instanceof Shape.Window window && window.slides();
        long lengthMillis = settings.get(WINDOW) / Durations.MILLISECOND + (log ? 0 : 1);
        Map<String, Object> arguments = new HashMap<>(log ? Map.of() : Map.of("first_request", true));
        arguments.put("limit", settings.get(LIMIT));
        arguments.put("window", lengthMillis * MILLISECOND_MICROS);
        arguments.put("count_rejected", true);
        arguments.put("tick", MILLISECOND_MICROS);
        return Optional.of(new StoreScript(log ? "sliding_log" : "fixed_window", arguments));
    }

    static void checkWholeMillis(Settings settings, Param<Long> param) {
        boolean whole = settings.get(param) % Durations.MILLISECOND == 0;
        InputException.check(whole, "product.redis.limiter.wholeMilliseconds", param.name());
    }
}
