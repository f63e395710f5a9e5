package dev.ratelab.limiter;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;

/** The clock of a server that sees only whole milliseconds. */
public record Millis(long phaseNanos) {
    public static Millis of(Limiter.Context context) {
        return new Millis(Math.floorMod(context.startEpochNanos(), Durations.MILLISECOND));
    }

    /** Counts from 1, which leaves 0 to mark a key without state. */
    public long at(long nowNanos) {
        return (nowNanos + phaseNanos) / Durations.MILLISECOND + 1;
    }

    /** When the clock first shows this reading. */
    public long nanosOf(long millis) {
        return millis > Long.MAX_VALUE / Durations.MILLISECOND
                ? Durations.NEVER
                : (millis - 1) * Durations.MILLISECOND - phaseNanos;
    }

    public static void checkWhole(Settings settings, Param<Long> param) {
        if (settings.get(param) % Durations.MILLISECOND != 0) {
            throw new InputException(param.name() + " must be whole milliseconds, which is all that Redis counts");
        }
    }
}
