package dev.ratelab.format.log;

import java.io.IOException;

/** Records of a format that gives each a line. */
abstract class LineRecords extends Records {
    private static final int EXCERPT_BYTES = 240;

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
            if (cut()) {
                return true;
            }
        }
        return false;
    }

    @Override
    final String place() {
        return "line " + lines.number;
    }

    @Override
    final String excerpt() {
        return Bytes.text(lines.bytes, lines.from, Math.min(lines.to, lines.from + EXCERPT_BYTES));
    }
}
