package dev.ratelab.log;

import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.io.IOException;
import java.io.InputStream;

/** Some whole lines of a log, and once they are cut, where each record's cells are. It is filled again and again. */
final class Chunk {
    static final int BYTES = 400_000;

    // A record is its line's number and edges, and then each wanted cell's edges.
    private static final int NUMBER = 0;
    private static final int LINE_FROM = 1;
    private static final int LINE_TO = 2;
    private static final int CELLS = 3;

    private byte[] bytes = {};
    private int wholeLinesEnd;
    private int filled;
    private boolean endsInput;

    private final Int2ObjectMap<RuntimeException> problems = new Int2ObjectOpenHashMap<>();
    private int[] edges = {};
    private int width;
    private int records;
    private long lines;

    /** Takes the unfinished line of the chunk before, and reads on to the end of a line or to the limit on its length. */
    void readAfter(Chunk before, InputStream in, char lineEnd) throws IOException {
        int carried = before.filled - before.wholeLinesEnd;
        int room = Math.max(BYTES, 2 * carried);
        bytes = bytes.length < room ? new byte[room] : bytes;
        System.arraycopy(before.bytes, before.wholeLinesEnd, bytes, 0, carried);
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

    boolean endsInput() {
        return endsInput;
    }

    Lines asLines(char lineEnd) {
        return new Lines(bytes, wholeLinesEnd, lineEnd);
    }

    /** A line that cannot be cut becomes a record that throws when it is loaded. */
    void cut(LineRecords cutter, int[] columns) {
        problems.clear();
        width = CELLS + 2 * columns.length;
        records = 0;
        while (cutNext(cutter)) {
            keep(cutter, columns);
        }
        lines = cutter.lines.number - 1;
    }

    private boolean cutNext(LineRecords cutter) {
        try {
            return cutter.next();
        } catch (Unreadable line) {
            problems.put(records, line);
            return true;
        } catch (InputException tooLong) {
            // Without its place, which was counted from the start of the chunk.
            problems.put(records, new InputException(tooLong.reason()));
            return true;
        } catch (IOException e) {
            throw new AssertionError("a chunk's lines are in memory", e);
        }
    }

    private void keep(LineRecords cutter, int[] columns) {
        int at = width * records++;
        if (at + width > edges.length) {
            edges = IntArrays.grow(edges, at + width);
        }
        edges[at + NUMBER] = (int) cutter.lines.number;
        edges[at + LINE_FROM] = cutter.lines.from;
        edges[at + LINE_TO] = cutter.lines.to;
        for (int i = 0; i < columns.length; i++) {
            edges[at + CELLS + 2 * i] = cutter.from[columns[i]];
            edges[at + CELLS + 2 * i + 1] = cutter.to[columns[i]];
        }
    }

    int records() {
        return records;
    }

    long lines() {
        return lines;
    }

    void load(int record, int[] columns, Records into) {
        into.bytes = bytes;
        if (!problems.isEmpty() && problems.containsKey(record)) {
            throw problems.get(record);
        }
        for (int i = 0, at = width * record + CELLS; i < columns.length; i++, at += 2) {
            into.set(columns[i], edges[at], edges[at + 1]);
        }
    }

    long lineNumber(int record) {
        return record < records ? edges[width * record + NUMBER] : lines;
    }

    String excerpt(int record) {
        return LineRecords.excerpt(bytes, edges[width * record + LINE_FROM], edges[width * record + LINE_TO]);
    }
}
