package dev.ratelab.limiter;

/** Windows that are multiples of their length since the Unix epoch, seen from a scenario's time zero. */
record ClockGrid(long lengthNanos, long phaseNanos) {
    static ClockGrid of(long lengthNanos, Limiter.Context context) {
        return new ClockGrid(lengthNanos, Math.floorMod(context.startEpochNanos(), lengthNanos));
    }

    /** The end of the window that holds this time. */
    long endAfter(long nowNanos) {
        return nowNanos + lengthNanos - (nowNanos + phaseNanos) % lengthNanos;
    }
}
