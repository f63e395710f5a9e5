package dev.ratelab.traffic;

import dev.ratelab.model.Call;
import java.util.List;

/**
 * A parsed log, sorted by time and stored by column.
 *
 * @param timeNanos Unix times if {@code realTimes}, otherwise offsets from the scenario's start
 * @param notes what the user should know about how it was read
 */
@SuppressWarnings("ArrayRecordComponent") // Columns of up to 50 million rows; nothing compares or copies them.
public record Log(
        long[] timeNanos,
        int[] caller,
        int[] call,
        int[] cost,
        long[] durationNanos,
        List<Caller> callers,
        List<Call> calls,
        boolean realTimes,
        boolean hasDurations,
        List<String> notes) {
    /** Who sent a row. */
    public record Caller(String client, String address, String tier) {}

    /** Reads the log that a source names. */
    @FunctionalInterface
    public interface Reader {
        Log read(Source source);
    }

    public int size() {
        return timeNanos.length;
    }

    /** How many rows come before this time. */
    int countBefore(long nanos) {
        int low = 0;
        for (int high = size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (timeNanos[middle] < nanos) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
