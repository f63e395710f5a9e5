package dev.ratelab.log;

import dev.ratelab.log.format.ColumnLayout;
import dev.ratelab.log.rows.ReadingNotes;
import dev.ratelab.traffic.replay.Log;
import dev.ratelab.traffic.replay.LogRows;

/**
 * All the rows of a log, before any filter, and what was noticed while reading them.
 *
 * @param layout the layout of the first file
 */
record ParsedLog(LogRows rows, ColumnLayout layout, Log.CoarseTimes coarse, ReadingNotes reading) {
    boolean wholeSeconds() {
        return !coarse.rows().isEmpty();
    }

    /** When a row's request began according to the log, without spreading. */
    long loggedNanos(int row) {
        long nanos = rows.timeNanos()[row];
        long loggedAt = nanos + (layout.endTimes ? rows.durationNanosOf(row) : 0);
        return nanos - coarse.spreadNanos(row, loggedAt);
    }
}
