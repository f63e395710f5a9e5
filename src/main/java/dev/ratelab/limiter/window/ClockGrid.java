package dev.ratelab.limiter.window;

import dev.ratelab.limiter.Limiter;

/** Windows that are multiples of their length since the Unix epoch, seen from a scenario's time zero. */
public record ClockGrid(long lengthNanos, long phaseNanos) {
    public static ClockGrid of(long lengthNanos, Limiter.Context context) {
        return new ClockGrid(lengthNanos, Math.floorMod(context.startEpochNanos(), lengthNanos));
    }

    /** The end of the window that holds this time. */
    public long endAfter(long nowNanos) {
        return nowNanos + lengthNanos - (nowNanos + phaseNanos) % lengthNanos;
    }
}
