package dev.ratelab.limiter.window;

import dev.ratelab.limiter.ExactAlgorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.field.Settings;

/**
 * Remembers when each request came, and counts those in (now − window, now]. It is the only limiter that keeps "N per
 * period" in every period, and pays for that with a timestamp per request.
 */
public final class SlidingLog extends ExactAlgorithm {

    public SlidingLog() {
        super(
                "sliding-log",
                "limiter.window.fields.slidingLogTitle",
                "limiter.window.fields.slidingLogSummary",
                LIMIT,
                WINDOW,
                COUNT_REJECTED);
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
    public Limiter create(Settings settings, Limiter.Context context) {
        return new LogLimiter(shape(settings), context);
    }
}
