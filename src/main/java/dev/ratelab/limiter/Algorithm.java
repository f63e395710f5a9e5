package dev.ratelab.limiter;

import dev.ratelab.model.Declared;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import java.util.Optional;

/** A kind of limiter. A new one is a file that implements this, and a line in {@link Algorithms}. */
public interface Algorithm extends Declared {
    Param<Long> LIMIT = Param.required("limit", Kinds.AMOUNT, "10", "The cost that fits in one window.");
    Param<Long> WINDOW = Param.required("window", Kinds.LENGTH, "10s", "The length of the window.");
    Param<Boolean> COUNT_REJECTED =
            Param.withDefault("countRejected", Kinds.FLAG, false, "Whether rejected requests count too.");

    Limiter create(Settings settings, Limiter.Context context);

    /** The "N per period" that people take these settings to mean, if they state one. */
    Optional<Rate> stated(Settings settings);

    /** What {@link Limiter#gauge} measures. */
    Gauge gauge(Settings settings);

    /** Whether this estimates a sliding log with the same {@link #LIMIT} and {@link #WINDOW}. */
    default boolean approximatesLog() {
        return false;
    }

    /** A quantity that a lane plots, and its value when full. */
    record Gauge(String name, long full) {}

    /** The stated rate of any algorithm with a limit and a window. */
    static Optional<Rate> perWindow(Settings settings) {
        return Optional.of(Rate.of(settings.get(LIMIT), settings.get(WINDOW)));
    }
}
