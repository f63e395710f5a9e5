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

    private final Shape.Counting counting;

    RedisWindow(String type, String titleKey, String summaryKey, Shape.Counting counting) {
        super(type, titleKey, summaryKey, LIMIT, WINDOW);
        this.counting = counting;
        caveat = Message.of("product.redis.limiter.windowCaveat");
        weighsCost = false;
    }

    @Override
    public Shape.Window shape(Settings settings) {
        return new Shape.Window(settings.get(LIMIT), settings.get(WINDOW), Shape.Fit.MILLISECONDS, counting, true);
    }

    @Override
    public void check(Settings settings) {
        checkWholeMillis(settings, WINDOW);
    }

    @Override
    public Optional<StoreScript> storeScript(Settings settings) {
        boolean log = counting == Shape.Counting.LOG;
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
