package dev.ratelab.log.records;

import dev.ratelab.text.Message;
import java.io.IOException;

/** The records of a format that writes each on its own line. */
public abstract class LineRecords extends Records {

    private static final byte[] K6_JSON_START = Bytes.utf8("{\"metric\":\"");
    private static final byte[] K6_TIMING = Bytes.utf8("http_req_");

    final Lines lines;

    LineRecords(Lines lines) {
        this.lines = lines;
    }

    /** Splits the current line into cells. Returns false for a line that is not a record, such as a header. */
    abstract boolean split() throws IOException;

    @Override
    public final boolean next() throws IOException {
        while (lines.next()) {
            bytes = lines.bytes;
            if (!(skipsK6Timings && isUnusedK6Timing()) && split()) {
                return true;
            }
        }
        return false;
    }

    /** Of k6's timings, only {@code http_req_duration} is used. */
    private boolean isUnusedK6Timing() {
        boolean json = Bytes.startsWith(bytes, lines.from, lines.to, K6_JSON_START);
        int name = lines.from + (json ? K6_JSON_START.length : 0);
        return Bytes.startsWith(bytes, name, lines.to - 1, K6_TIMING) && bytes[name + K6_TIMING.length] != 'd';
    }

    @Override
    public final Message place() {
        return Lines.place(lines.number);
    }

    @Override
    public final String excerpt() {
        return excerpt(lines.bytes, lines.from, lines.to);
    }
}
