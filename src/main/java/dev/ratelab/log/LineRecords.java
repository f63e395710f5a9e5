package dev.ratelab.log;

import java.io.IOException;

/** Records of a format that gives each a line. */
abstract class LineRecords extends Records {
    private static final int EXCERPT_BYTES = 240;

    private static final byte[] K6_JSON_START = Bytes.of("{\"metric\":\"");
    private static final byte[] K6_TIMING = Bytes.of("http_req_");

    final Lines lines;

    LineRecords(Lines lines) {
        this.lines = lines;
    }

    /** Cuts the present line into cells, or returns false if it is no record, as a header is not. */
    abstract boolean cut() throws IOException;

    @Override
    final boolean next() throws IOException {
        while (lines.next()) {
            bytes = lines.bytes;
            if (!isOtherMetric() && cut()) {
                return true;
            }
        }
        return false;
    }

    /** Most lines of k6's output are timings other than the duration, which their start gives away without cutting. */
    private boolean isOtherMetric() {
        if (!skipsK6Timings) {
            return false;
        }
        int name =
                lines.from + (Bytes.startsWith(bytes, lines.from, lines.to, K6_JSON_START) ? K6_JSON_START.length : 0);
        return Bytes.startsWith(bytes, name, lines.to - 1, K6_TIMING) && bytes[name + K6_TIMING.length] != 'd';
    }

    @Override
    final long position() {
        return lines.number;
    }

    @Override
    final String excerpt() {
        return excerpt(lines.bytes, lines.from, lines.to);
    }

    static String excerpt(byte[] bytes, int from, int to) {
        return Bytes.text(bytes, from, Math.min(to, from + EXCERPT_BYTES));
    }
}
