package dev.ratelab.limiter;

import dev.ratelab.model.Durations;

/** The clock of a server that sees only whole milliseconds. */
public record MillisecondClock(long phaseNanos) {
    public static MillisecondClock of(Limiter.Context context) {
        return new MillisecondClock(Math.floorMod(context.startEpochNanos(), Durations.MILLISECOND));
    }

    /** The reading at this time. Readings count from 1, which leaves 0 to mark a key without state. */
    public long millisAt(long nowNanos) {
        return (nowNanos + phaseNanos) / Durations.MILLISECOND + 1;
    }

    /** When the clock first shows this reading. */
    public long nanosOf(long millis) {
        boolean overflows = millis > Long.MAX_VALUE / Durations.MILLISECOND;
        return overflows ? Durations.NEVER : (millis - 1) * Durations.MILLISECOND - phaseNanos;
    }

    /** The start of the millisecond that holds this time. */
    public long roundDown(long nowNanos) {
        return nanosOf(millisAt(nowNanos));
    }
}
