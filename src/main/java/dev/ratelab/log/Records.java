package dev.ratelab.log;

import dev.ratelab.model.InputException;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;

/** A cursor over a file's records, each cut into the cells of named columns. A cell is a stretch of {@link #bytes}. */
abstract class Records {
    static final int NO_COLUMN = -1;

    byte[] bytes = {};
    int[] from = {};
    int[] to = {};

    /** A new list whenever the file declares new columns. */
    List<String> columns = List.of();

    /** No cell after this one is looked at, so a reader may stop cutting there. */
    int lastWanted = Integer.MAX_VALUE;

    /** Whether the lines of k6's other timing metrics may be passed over unread. */
    boolean skipsK6Timings;

    /** Moves to the next record. After an {@link Unreadable} it can be called again. */
    abstract boolean next() throws IOException;

    /** For a look at the head of a file. What this passes over is counted when the file itself is read. */
    final boolean nextReadable() throws IOException {
        while (true) {
            try {
                return next();
            } catch (Unreadable line) {
                // On to the next.
            }
        }
    }

    /** The problem with the present record's place, unless it has its line already. */
    final InputException locate(InputException problem) {
        return problem.problem().equals(problem.reason()) ? problem.at(place()) : problem;
    }

    /** "line 12". */
    final String place() {
        return noun() + " " + position();
    }

    String noun() {
        return "line";
    }

    /** The present record's number, from 1. */
    abstract long position();

    /** How the present record begins, or nothing if its text is not at hand. */
    abstract String excerpt();

    /** Says which cells will be looked at. */
    void want(BitSet wanted) {
        lastWanted = wanted.length() - 1;
    }

    final void declare(List<String> names) {
        columns = List.copyOf(names);
        from = new int[names.size()];
        to = new int[names.size()];
        lastWanted = Integer.MAX_VALUE;
    }

    final void set(int column, int cellFrom, int cellTo) {
        from[column] = cellFrom;
        to[column] = cellTo;
    }

    /** Empties this cell and all after it. */
    final void clearFrom(int column) {
        for (int i = column; i < to.length; i++) {
            set(i, 0, 0);
        }
    }

    /** Whether the cell holds a value. Logs write a dash for none. */
    final boolean has(int column) {
        return column >= 0
                && to[column] > from[column]
                && (to[column] - from[column] > 1 || bytes[from[column]] != '-');
    }

    final boolean startsWith(int column, byte[] prefix) {
        return column >= 0 && Bytes.startsWith(bytes, from[column], to[column], prefix);
    }

    final boolean is(int column, byte[] value) {
        return startsWith(column, value) && to[column] - from[column] == value.length;
    }

    final String text(int column) {
        return Bytes.text(bytes, from[column], to[column]);
    }
}
