package dev.ratelab.log;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Operation;
import dev.ratelab.traffic.replay.LogRows;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Collects rows in small blocks, so that growing never holds two copies of a column, and then puts them in order. */
final class RowStore {
    private static final int BLOCK = 1 << 11;

    final List<LogRows.Caller> callers = new ArrayList<>();
    final List<Operation> calls = new ArrayList<>();
    final Interner callerIds = new Interner();
    final Interner callIds = new Interner();

    private final Column<long[]> times = new Column<>(long[]::new);
    private final Column<int[]> callerColumn = new Column<>(int[]::new);
    private final Column<int[]> callColumn = new Column<>(int[]::new);
    private final Column<int[]> extraCosts = new Column<>(int[]::new);

    /** Durations in two halves. Few need the upper one, which leaves room for the copy that ends the reading. */
    private final Column<int[]> lowDurations = new Column<>(int[]::new);

    private final Column<int[]> highDurations = new Column<>(int[]::new);
    private long[] timeBlock = {};
    private int[] callerBlock = {};
    private int[] callBlock = {};
    private int size;
    private int fileStart;
    private boolean wholeSeconds = true;

    /** The first row and the end of each file whose times are all whole seconds. */
    private final IntArrayList wholeSecondFiles = new IntArrayList();

    /** After {@link #finish}, the rows that were spread within their second. */
    final BitSet spreadRows = new BitSet();

    /** Blocks of one kind of array. A block that nothing was written to is never made. */
    private static final class Column<A> {
        private final IntFunction<A> maker;
        private final List<@Nullable A> blocks = new ArrayList<>();

        Column(IntFunction<A> maker) {
            this.maker = maker;
        }

        A blockOf(int row) {
            while (blocks.size() <= row / BLOCK) {
                blocks.add(null);
            }
            if (blocks.get(row / BLOCK) == null) {
                blocks.set(row / BLOCK, maker.apply(BLOCK));
            }
            return Objects.requireNonNull(blocks.get(row / BLOCK));
        }

        boolean holds(int row) {
            return row / BLOCK < blocks.size() && blocks.get(row / BLOCK) != null;
        }

        A drain(int size) {
            A all = maker.apply(size);
            for (int i = 0; i < blocks.size(); i++) {
                A block = blocks.get(i);
                if (block != null) {
                    System.arraycopy(block, 0, all, i * BLOCK, Math.min(BLOCK, size - i * BLOCK));
                }
            }
            blocks.clear();
            return all;
        }
    }

    int size() {
        return size;
    }

    void endFile() {
        if (wholeSeconds && size > fileStart) {
            wholeSecondFiles.add(fileStart);
            wholeSecondFiles.add(size);
        }
        fileStart = size;
        wholeSeconds = true;
    }

    /** Puts another request of cost 1 in the place of a row that turned out not to be one. */
    void replace(int row, long timeNanos, int caller, int call) {
        times.blockOf(row)[row % BLOCK] = timeNanos;
        callerColumn.blockOf(row)[row % BLOCK] = caller;
        callColumn.blockOf(row)[row % BLOCK] = call;
    }

    void add(long timeNanos, int caller, int call, int cost) {
        int at = size % BLOCK;
        if (size == InputLimits.LOGGED_REQUESTS) {
            throw new InputException("the log holds more than the limit of "
                    + Numbers.grouped(InputLimits.LOGGED_REQUESTS) + " requests");
        }
        if (at == 0) {
            timeBlock = times.blockOf(size);
            callerBlock = callerColumn.blockOf(size);
            callBlock = callColumn.blockOf(size);
        }
        timeBlock[at] = timeNanos;
        callerBlock[at] = caller;
        callBlock[at] = call;
        if (cost != 1) {
            extraCosts.blockOf(size)[at] = cost - 1;
        }
        wholeSeconds = wholeSeconds && timeNanos % Durations.SECOND == 0;
        size++;
    }

    void setDuration(int row, long nanos) {
        lowDurations.blockOf(row)[row % BLOCK] = (int) nanos;
        if (nanos >>> 32 != 0 || highDurations.holds(row)) {
            highDurations.blockOf(row)[row % BLOCK] = (int) (nanos >>> 32);
        }
    }

    private long[] drainDurations() {
        long[] nanos = new long[size];
        for (int row = 0; row < size; row++) {
            long high = highDurations.holds(row) ? highDurations.blockOf(row)[row % BLOCK] : 0;
            int low = lowDurations.holds(row) ? lowDurations.blockOf(row)[row % BLOCK] : 0;
            nanos[row] = high << 32 | Integer.toUnsignedLong(low);
        }
        lowDurations.blocks.clear();
        highDurations.blocks.clear();
        return nanos;
    }

    /** Spreads whole seconds, moves each end back to its request's start, and sorts stably. */
    LogRows finish(boolean realTimes, boolean endTimes, long grainNanos) {
        // The long columns go first, while the heap still has long stretches free.
        long[] timeNanos = times.drain(size);
        long[] durationNanos = lowDurations.blocks.isEmpty() ? null : drainDurations();
        int[] cost = extraCosts.blocks.isEmpty() ? null : extraCosts.drain(size);
        for (int row = 0; cost != null && row < size; row++) {
            cost[row]++;
        }
        LogRows rows = new LogRows(
                timeNanos,
                callerColumn.drain(size),
                callColumn.drain(size),
                cost,
                durationNanos,
                List.copyOf(callers),
                List.copyOf(calls),
                realTimes);
        for (int i = 0; realTimes && i < wholeSecondFiles.size(); i += 2) {
            int fromRow = wholeSecondFiles.getInt(i);
            int toRow = wholeSecondFiles.getInt(i + 1);
            RowSorter.sort(rows, fromRow, toRow, null);
            spread(timeNanos, fromRow, toRow, grainNanos);
            spreadRows.set(fromRow, toRow);
        }
        for (int row = 0; endTimes && durationNanos != null && row < size; row++) {
            rows.timeNanos()[row] -= durationNanos[row];
        }
        RowSorter.sort(rows, 0, size, spreadRows.isEmpty() || spreadRows.cardinality() == size ? null : spreadRows);
        return rows;
    }

    /** The n requests of one second or minute come at 0, 1/n, 2/n and so on. */
    private static void spread(long[] timeNanos, int fromRow, int toRow, long grainNanos) {
        for (int first = fromRow, end = fromRow; first < toRow; first = end) {
            while (end < toRow && timeNanos[end] == timeNanos[first]) {
                end++;
            }
            for (int row = first + 1; row < end; row++) {
                timeNanos[row] += (row - first) * grainNanos / (end - first);
            }
        }
    }
}
