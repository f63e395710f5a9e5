package dev.ratelab.format.log;

import dev.ratelab.model.Durations;
import dev.ratelab.traffic.LogRows;
import java.util.BitSet;

/**
 * A log's rows, and what reading them showed.
 *
 * @param layout that of the first file
 * @param spreadRows the rows whose logged times were whole seconds, and have been spread within them
 */
record Parsed(LogRows rows, Layout layout, BitSet spreadRows, Irregularities irregularities) {
    boolean wholeSeconds() {
        return !spreadRows.isEmpty();
    }

    /** When a row began by the log's own clock, without spreading. */
    long loggedNanos(int row) {
        long nanos = rows.timeNanos()[row];
        long loggedAt = nanos + (layout.endTimes ? rows.durationNanosOf(row) : 0);
        return spreadRows.get(row) ? nanos - Math.floorMod(loggedAt, Durations.SECOND) : nanos;
    }
}
