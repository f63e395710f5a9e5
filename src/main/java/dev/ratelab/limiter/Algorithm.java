package dev.ratelab.limiter;

import dev.ratelab.model.Declared;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Optional;

/** A kind of limiter. A new one is a file that implements this, and a line in {@link Algorithms}. */
public interface Algorithm extends Declared {
    Param<Long> LIMIT = Param.required("limit", Kinds.AMOUNT, "10", Message.of("limiter.fields.algorithmLimitHelp"));
    Param<Long> WINDOW =
            Param.required("window", Kinds.LENGTH, "10s", Message.of("limiter.fields.algorithmWindowHelp"));
    Param<Boolean> COUNT_REJECTED = Param.withDefault(
            "countRejected", Kinds.FLAG, false, Message.of("limiter.fields.algorithmCountRejectedHelp"));
    Kind<Double> PER_SECOND = new Kind.Decimal(0.000001, 1_000_000);

    Limiter create(Settings settings, Limiter.Context context);

    /** The "N per period" that people take these settings to mean, if they state one. */
    Optional<Rate> stated(Settings settings);

    /** What {@link Limiter#gauge} measures. */
    Gauge gauge(Settings settings);

    /** Whether this estimates a sliding log with the same {@link #LIMIT} and {@link #WINDOW}. */
    default boolean approximatesLog() {
        return false;
    }

    /** False for a product that counts every request as one, whatever its cost. */
    default boolean weighsCost() {
        return true;
    }

    /** Whether the limiter is a {@link Queueing} one with room for requests to wait. */
    default boolean queues(Settings settings) {
        return false;
    }

    /** A quantity that a lane plots, and its value when full. */
    record Gauge(String name, long full) {}

    /** The stated rate of an algorithm that is set by a {@link #PER_SECOND} number. */
    static Optional<Rate> perSecond(double count) {
        return Optional.of(new Rate(BigDecimal.valueOf(count).setScale(6, RoundingMode.HALF_EVEN), Durations.SECOND));
    }
}
