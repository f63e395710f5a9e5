package dev.ratelab.log.records;

import dev.ratelab.model.InputLimits;
import dev.ratelab.text.Message;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * A cursor over the lines of a stream. A line is a range of a reused buffer, so nothing is copied. Every format that has
 * a record on each line sees only that range.
 */
public final class Lines {
    private static final int BUFFER_BYTES = 1 << 17;

    byte[] bytes;

    /** Where the current line begins. */
    int from;

    /** Where the current line ends, before its line break. */
    int to;

    /** Where the line that was joined last begins, counted from {@link #from}. */
    int lastPartOffset;

    long number;

    private final InputStream in;
    private final char lineEnd;
    private int next;
    private int filled;
    private int joined;

    Lines(InputStream in, char lineEnd) {
        this.in = in;
        this.lineEnd = lineEnd;
        bytes = new byte[BUFFER_BYTES];
    }

    /** For lines that are already in memory. The last one must have its line break. */
    Lines(byte[] bytes, int length, char lineEnd) {
        in = InputStream.nullInputStream();
        this.lineEnd = lineEnd;
        this.bytes = bytes;
        filled = length;
    }

    /** The current line's number, from 1. */
    public long number() {
        return number;
    }

    static Message place(long lineNumber) {
        return Message.of("log.records.line", Long.toString(lineNumber));
    }

    public String text() {
        return Bytes.text(bytes, from, to);
    }

    /** Moves to the next line that is not blank. */
    public boolean next() throws IOException {
        do {
            number += 1 + joined;
            joined = 0;
            from = next;
            if (!takeLine()) {
                return false;
            }
        } while (Bytes.skipBlanks(bytes, from, to) == to);
        return true;
    }

    /** Adds the following line to this one, for a quoted cell that holds a line break. The line may move in the buffer. */
    boolean join() throws IOException {
        joined++;
        return takeLine();
    }

    /** Takes back every {@link #join}. */
    void unjoin() {
        to = Bytes.find(bytes, from, filled, lineEnd);
        next = Math.min(to + 1, filled);
        joined = 0;
    }

    int joined() {
        return joined;
    }

    private boolean takeLine() throws IOException {
        lastPartOffset = next - from;
        int end = Bytes.find(bytes, next, filled, lineEnd);
        while (end == filled) {
            int searched = end - from;
            checkLength(searched - 1);
            boolean more = refill();
            end = Bytes.find(bytes, searched, filled, lineEnd);
            if (!more) {
                if (next == filled) {
                    return false;
                }
                break;
            }
        }
        next = Math.min(end + 1, filled);
        to = end > from && bytes[end - 1] == '\r' ? end - 1 : end;
        checkLength(to - from);
        return true;
    }

    private void checkLength(int length) throws LineTooLongException {
        if (length > InputLimits.LOG_LINE_BYTES) {
            throw new LineTooLongException(number);
        }
    }

    private boolean refill() throws IOException {
        System.arraycopy(bytes, from, bytes, 0, filled - from);
        filled -= from;
        next -= from;
        from = 0;
        if (filled == bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * bytes.length);
        }
        int count = in.read(bytes, filled, bytes.length - filled);
        filled += Math.max(0, count);
        return count >= 0;
    }
}
