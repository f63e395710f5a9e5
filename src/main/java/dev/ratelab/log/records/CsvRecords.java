package dev.ratelab.log.records;

import java.io.IOException;
import java.util.List;

/** The rows of a CSV file. Empty rows and repeats of the header are not records. */
public final class CsvRecords extends LineRecords {
    private final CsvSplitter splitter;
    private final long headerLine;
    private final byte[][] header;

    /** The lines above the header are titles. For a file that has no header, its line is 0. */
    public CsvRecords(Lines lines, char separator, long headerLine, List<String> names) {
        super(lines);
        this.headerLine = headerLine;
        splitter = new CsvSplitter(lines, separator);
        header = names.stream().map(Bytes::utf8).toArray(byte[][]::new);
        setColumns(names);
    }

    @Override
    boolean split() throws IOException {
        if (lines.number < headerLine) {
            return false;
        }
        int cells = splitter.split();
        bytes = splitter.bytes;
        while (cells > 0 && splitter.from[cells - 1] == splitter.to[cells - 1]) {
            cells--;
        }
        if (cells > header.length) {
            throw new UnreadableException("log.records.tooManyCells", cells, header.length);
        }
        boolean isHeader = true;
        for (int column = 0; column < cells; column++) {
            set(column, splitter.from[column], splitter.to[column]);
            isHeader = isHeader && is(column, header[column]);
        }
        clearFrom(cells);
        return !isHeader && lines.number != headerLine;
    }
}
