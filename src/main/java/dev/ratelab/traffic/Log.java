package dev.ratelab.traffic;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Limits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A log as one source replays it. It is a view of the parsed rows, so a new filter or pace copies none of them.
 *
 * @param kept the rows that pass the filters, in order; null if all do
 * @param atOnce whether each request moves to the start of its second
 * @param scale how many times as fast the requests come
 * @param notes what the user should know about how it was read
 */
@SuppressWarnings("ArrayRecordComponent") // Up to 50 million rows; nothing compares or copies them.
public record Log(LogRows rows, int @Nullable [] kept, boolean atOnce, double scale, List<String> notes) {
    /** Reads the log that a source names. */
    @FunctionalInterface
    public interface Reader {
        Log read(Source source);
    }

    public int size() {
        return kept == null ? rows.size() : kept.length;
    }

    /** The row of the request with this place in the replay. */
    public int row(int index) {
        return kept == null ? index : kept[index];
    }

    public boolean realTimes() {
        return rows.realTimes();
    }

    public boolean hasDurations() {
        return rows.durationNanos() != null;
    }

    /** Whether each request arrives at its row's own time. */
    boolean asLogged() {
        return !atOnce && scale == 1;
    }

    /** When the request with this place in the replay arrives. */
    public long timeNanos(int index) {
        long nanos = unscaledNanos(index);
        if (scale == 1) {
            return nanos;
        }
        long originNanos = realTimes() ? unscaledNanos(0) : 0;
        // Anything later is past the limit on simulated time anyway, and must not overflow.
        return originNanos + Math.min(Math.round((double) (nanos - originNanos) / scale), 2 * Limits.SIMULATED_NANOS);
    }

    private long unscaledNanos(int index) {
        long nanos = rows.timeNanos()[row(index)];
        return atOnce ? nanos - Math.floorMod(nanos, Durations.SECOND) : nanos;
    }

    /** How many requests come before this time. */
    int countBefore(long nanos) {
        int low = 0;
        for (int high = size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (timeNanos(middle) < nanos) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
