package dev.ratelab.traffic.replay;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.text.Counted;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.replay.LogOptions.WholeSeconds;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A log as one source replays it. It is a view of the parsed rows, so a new filter or scale copies none of them.
 *
 * @param kept the rows that pass the filters, in order; null for all in their own order
 * @param wholeSeconds whether the rows with coarse times are replayed spread or at once
 * @param scale how many times as fast the requests come
 * @param isSecret whether a client's name is shown only as its pseudonym
 * @param strayDate a note about a line whose date is far from all the others
 * @param notes what the user should know about how it was read
 */
@SuppressWarnings("ArrayRecordComponent") // Up to 50 million rows; nothing compares or copies them.
public record Log(
        LogRows rows,
        int @Nullable [] kept,
        CoarseTimes coarse,
        WholeSeconds wholeSeconds,
        double scale,
        Predicate<String> isSecret,
        Optional<Message> strayDate,
        List<Message> notes) {

    /** Rows that are replayed just as they are. */
    public static Log of(LogRows rows) {
        CoarseTimes none = new CoarseTimes(new BitSet(), Durations.SECOND);
        return new Log(rows, null, none, WholeSeconds.SPREAD, 1, name -> false, Optional.empty(), List.of());
    }

    /** Whether its results are a range: from each second's requests spread evenly, to all of them at once. */
    public boolean givesRange() {
        return wholeSeconds == WholeSeconds.BOTH && !coarse.rows().isEmpty();
    }

    /** The same log for the end of that range at which the requests come at once. */
    public Log atOnce() {
        Log atOnce = new Log(rows, kept, coarse, WholeSeconds.AT_ONCE, scale, isSecret, strayDate, notes);
        return givesRange() ? atOnce.inTimeOrder() : this;
    }

    /** If only some rows move to the start of their second, they overtake others. This sorts them again. */
    public Log inTimeOrder() {
        if (wholeSeconds != WholeSeconds.AT_ONCE || coarse.rows().cardinality() == rows.size()) {
            return this;
        }
        int[] order = IntStream.range(0, size()).map(this::row).toArray();
        IntArrays.stableSort(order, (a, b) -> Long.compare(atOnceNanos(a), atOnceNanos(b)));
        return new Log(rows, order, coarse, wholeSeconds, scale, isSecret, strayDate, notes);
    }

    /** The requests that pass one more filter, which is given each one's row. */
    public Log only(IntPredicate passes) {
        int[] passed = IntStream.range(0, size()).map(this::row).filter(passes).toArray();
        return new Log(rows, passed, coarse, wholeSeconds, scale, isSecret, strayDate, notes);
    }

    /** The same requests, with each caller changed. */
    public Log withCallers(UnaryOperator<LogRows.Caller> change) {
        LogRows changed = rows.withCallers(rows.callers().stream().map(change).toList());
        return new Log(changed, kept, coarse, wholeSeconds, scale, isSecret, strayDate, notes);
    }

    /** The rows whose logged times were whole seconds or minutes (the grain), and which were spread within them. */
    public record CoarseTimes(BitSet rows, long grainNanos) {
        /** How far spreading moved a row that now has this time. */
        public long spreadNanos(int row, long nanos) {
            return rows.get(row) ? Math.floorMod(nanos, grainNanos) : 0;
        }
    }

    /** Reads the log that a source names. */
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

    /** When the request with this place in the replay arrives. */
    public long timeNanos(int index) {
        long nanos = unscaledNanos(index);
        if (scale == 1) {
            return nanos;
        }
        long originNanos = realTimes() ? unscaledNanos(0) : 0;
        long scaledNanos = Math.round((double) (nanos - originNanos) / scale);
        // Anything later is past the limit on simulated time anyway, and must not overflow.
        return originNanos + Math.min(scaledNanos, 2 * InputLimits.SIMULATED_NANOS);
    }

    private long unscaledNanos(int index) {
        return wholeSeconds == WholeSeconds.AT_ONCE ? atOnceNanos(row(index)) : rows.timeNanos()[row(index)];
    }

    private long atOnceNanos(int row) {
        return rows.timeNanos()[row] - coarse.spreadNanos(row, rows.timeNanos()[row]);
    }

    /** How many requests come before this time. */
    public int countBefore(long nanos) {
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

    /** The problem of filters that leave no request. */
    public static InputException nonePasses(LogRows rows) {
        return InputException.of("traffic.replay.nonePasses", Counted.REQUESTS.of(rows.size()));
    }
}
