package dev.ratelab.log;

import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** A stream's lines, each left where it is in a reused buffer. */
final class Lines {
    private static final int BUFFER_BYTES = 1 << 17;

    byte[] bytes;

    /** The present line, without its line end. */
    int from;

    int to;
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

    /** Lines that are all there, the last with its line end. None of them moves. */
    Lines(byte[] bytes, int length, char lineEnd) {
        in = InputStream.nullInputStream();
        this.lineEnd = lineEnd;
        this.bytes = bytes;
        filled = length;
    }

    /** Moves to the next line that is not blank. */
    boolean next() throws IOException {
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

    /** Makes the following line part of this one, as a quoted line break asks. The line may move in the buffer. */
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

    private void checkLength(int length) {
        if (length > InputLimits.LOG_LINE_BYTES) {
            throw new InputException("is longer than the limit of " + Numbers.bytes(InputLimits.LOG_LINE_BYTES)
                            + " for a log line")
                    .at("line " + number);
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
