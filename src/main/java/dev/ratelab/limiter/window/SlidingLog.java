package dev.ratelab.limiter.window;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;

/**
 * Remembers when each request came, and counts those in (now − window, now]. It is the only limiter that keeps "N per
 * period" in every period, and pays for that with a timestamp per request.
 */
public record SlidingLog() implements Windowed {

    @Override
    public String type() {
        return "sliding-log";
    }

    @Override
    public Message title() {
        return Message.of("limiter.window.fields.slidingLogTitle");
    }

    @Override
    public Message summary() {
        return Message.of("limiter.window.fields.slidingLogSummary");
    }

    @Override
    public List<Param<?>> params() {
        return List.of(LIMIT, WINDOW, COUNT_REJECTED);
    }

    @Override
    public Shape.Window shape(Settings settings) {
        return new Shape.Window(
                settings.get(LIMIT),
                settings.get(WINDOW),
                Shape.Fit.EXACT,
                Shape.Counting.LOG,
                settings.get(COUNT_REJECTED));
    }

    @Override
    public Optional<Param<Long>> capacityParam() {
        return Optional.of(LIMIT);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new LogLimiter(shape(settings), context);
    }
}
