package dev.ratelab.log.records;

import dev.ratelab.model.InputLimits;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.io.IOException;
import java.io.InputStream;

/** A few thousand whole lines that one thread splits, and the cells that it found. It is filled again and again. */
final class LineBatch {
    static final int BYTES = 400_000;

    // For each record, the table holds these three numbers and then the start and end of each wanted cell.
    private static final int LINE_NUMBER = 0;
    private static final int LINE_FROM = 1;
    private static final int LINE_TO = 2;
    private static final int CELLS = 3;

    int records;

    /** How many lines were split, blank ones included. */
    long lines;

    /** Whether splitting stopped at a line that is too long. */
    boolean endsAtLongLine;

    boolean endsInput;

    private final Int2ObjectMap<UnreadableException> unreadable = new Int2ObjectOpenHashMap<>();
    private byte[] bytes = {};
    private int wholeLinesEnd;
    private int filled;
    private int[] table = {};
    private int recordWidth;

    /** Takes over the unfinished last line of the previous batch, and then reads until this batch is full. */
    void readAfter(LineBatch previous, InputStream in, char lineEnd) throws IOException {
        int carried = previous.filled - previous.wholeLinesEnd;
        int room = Math.max(BYTES, 2 * carried);
        bytes = bytes.length < room ? new byte[room] : bytes;
        System.arraycopy(previous.bytes, previous.wholeLinesEnd, bytes, 0, carried);
        filled = carried + in.readNBytes(bytes, carried, bytes.length - 1 - carried);
        wholeLinesEnd = filled;
        while (wholeLinesEnd > 0 && bytes[wholeLinesEnd - 1] != lineEnd) {
            wholeLinesEnd--;
        }
        endsInput = filled < bytes.length - 1 || filled - wholeLinesEnd > InputLimits.LOG_LINE_BYTES + 1;
        if (endsInput) {
            bytes[filled++] = (byte) lineEnd;
            wholeLinesEnd = filled;
        }
    }

    Lines asLines(char lineEnd) {
        return new Lines(bytes, wholeLinesEnd, lineEnd);
    }

    /** Splits every line. One that is unreadable becomes a record too, and {@link #load} throws its problem. */
    void split(LineRecords format, int[] columns) {
        unreadable.clear();
        recordWidth = CELLS + 2 * columns.length;
        records = 0;
        while (splitNext(format)) {
            keep(format, columns);
        }
        lines = format.lines.number - 1;
    }

    private boolean splitNext(LineRecords format) {
        try {
            return format.next();
        } catch (UnreadableException e) {
            unreadable.put(records, e);
            return true;
        } catch (IOException e) {
            // The lines are in memory, so nothing but their length can fail.
            endsAtLongLine = true;
            return false;
        }
    }

    private void keep(LineRecords format, int[] columns) {
        int at = recordWidth * records++;
        if (at + recordWidth > table.length) {
            table = IntArrays.grow(table, at + recordWidth);
        }
        table[at + LINE_NUMBER] = (int) format.lines.number;
        table[at + LINE_FROM] = format.lines.from;
        table[at + LINE_TO] = format.lines.to;
        for (int i = 0; i < columns.length; i++) {
            table[at + CELLS + 2 * i] = format.from[columns[i]];
            table[at + CELLS + 2 * i + 1] = format.to[columns[i]];
        }
    }

    void load(int record, int[] columns, Records into) {
        into.bytes = bytes;
        if (!unreadable.isEmpty() && unreadable.containsKey(record)) {
            throw unreadable.get(record);
        }
        for (int i = 0, at = recordWidth * record + CELLS; i < columns.length; i++, at += 2) {
            into.set(columns[i], table[at], table[at + 1]);
        }
    }

    /** Counted from the start of this batch. */
    long lineNumber(int record) {
        return table[recordWidth * record + LINE_NUMBER];
    }

    String excerpt(int record) {
        return LineRecords.excerpt(
                bytes, table[recordWidth * record + LINE_FROM], table[recordWidth * record + LINE_TO]);
    }
}
