package dev.ratelab.log;

import dev.ratelab.traffic.replay.Log;
import dev.ratelab.traffic.replay.LogRows;

/**
 * A log's rows, and what reading them showed.
 *
 * @param layout that of the first file
 */
record Parsed(LogRows rows, Layout layout, Log.CoarseTimes coarse, Irregularities irregularities) {
    boolean wholeSeconds() {
        return !coarse.rows().isEmpty();
    }

    /** When a row began by the log's own clock, without spreading. */
    long loggedNanos(int row) {
        long nanos = rows.timeNanos()[row];
        long loggedAt = nanos + (layout.endTimes ? rows.durationNanosOf(row) : 0);
        return nanos - coarse.spreadNanos(row, loggedAt);
    }
}
