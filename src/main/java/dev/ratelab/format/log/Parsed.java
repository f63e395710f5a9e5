package dev.ratelab.format.log;

import dev.ratelab.model.Durations;
import dev.ratelab.traffic.LogRows;
import java.util.List;

/**
 * A log's rows, and what reading them showed.
 *
 * @param layout that of the first file
 * @param wholeSeconds whether the logged times were whole seconds, which the rows have spread
 * @param keyless how many rows had no value for the key
 */
record Parsed(
        LogRows rows,
        Layout layout,
        boolean wholeSeconds,
        boolean sawSeconds,
        long keyless,
        long skipped,
        List<Skipped> firstSkipped) {
    /** When a row began by the log's own clock, without spreading. */
    long loggedNanos(int row) {
        long nanos = rows.timeNanos()[row];
        long loggedAt = nanos + (layout.endTimes ? rows.durationNanosOf(row) : 0);
        return wholeSeconds ? nanos - Math.floorMod(loggedAt, Durations.SECOND) : nanos;
    }
}
