package dev.ratelab.log.records;

import dev.ratelab.text.Message;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;

/** A cursor over the records of one file. A record has a cell for each column, and a cell is a range of {@link #bytes}. */
public abstract class Records {
    public static final int NO_COLUMN = -1;

    byte[] bytes = {};
    int[] from = {};
    int[] to = {};
    List<String> columns = List.of();

    /** No cell after this one is used, so splitting may stop there. */
    int lastWanted = Integer.MAX_VALUE;

    boolean skipsK6Timings;

    /** Moves to the next record. It can be called again after an {@link UnreadableException}. */
    public abstract boolean next() throws IOException;

    /** Names the current record, as in "line 12". */
    public abstract Message place();

    /** How the current record begins, or nothing if its text is not kept. */
    public abstract String excerpt();

    /** Moves to the next record that can be read. This is for samples, in which the others need not be counted. */
    public final boolean nextReadable() throws IOException {
        while (true) {
            try {
                return next();
            } catch (UnreadableException e) {
                // It is reported when the whole file is read.
            }
        }
    }

    /** Says which columns will be used. The cells of the others may be left unfilled. */
    public void want(BitSet wanted) {
        lastWanted = wanted.length() - 1;
    }

    /** Most of k6's lines are timings that RateLab has no use for. After this call they are not even split. */
    public final void skipK6Timings() {
        skipsK6Timings = true;
    }

    /** The names of the columns. A W3C log can change them between two records. */
    public final List<String> columns() {
        return columns;
    }

    final void setColumns(List<String> names) {
        columns = List.copyOf(names);
        from = new int[names.size()];
        to = new int[names.size()];
        lastWanted = Integer.MAX_VALUE;
    }

    public final byte[] bytes() {
        return bytes;
    }

    public final int from(int column) {
        return from[column];
    }

    public final int to(int column) {
        return to[column];
    }

    public final void set(int column, int cellFrom, int cellTo) {
        from[column] = cellFrom;
        to[column] = cellTo;
    }

    /** Empties this cell and all after it. */
    final void clearFrom(int column) {
        for (int i = column; i < to.length; i++) {
            set(i, 0, 0);
        }
    }

    /** Whether the column exists and its cell has a value. Logs write a dash where there is none. */
    public final boolean has(int column) {
        return column >= 0
                && to[column] > from[column]
                && (to[column] - from[column] > 1 || bytes[from[column]] != '-');
    }

    public final boolean startsWith(int column, byte[] prefix) {
        return column >= 0 && Bytes.startsWith(bytes, from[column], to[column], prefix);
    }

    public final boolean is(int column, byte[] value) {
        return startsWith(column, value) && to[column] - from[column] == value.length;
    }

    /** The cell's text, which is empty if it has no value. */
    public final String text(int column) {
        return has(column) ? Bytes.text(bytes, from[column], to[column]) : "";
    }
}
