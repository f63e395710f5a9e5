package dev.ratelab.log;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** CSV under a header. Empty rows and repeats of the header are no records. A stray quote spoils only its own line. */
final class CsvRecords extends LineRecords {
    private static final int MOST_LINES_IN_A_ROW = 100;

    private final char separator;
    private final long headerLine;
    private final byte[][] header;
    private final IntArrayList edges = new IntArrayList();
    private final IntArrayList withQuotes = new IntArrayList();

    /** The header is on the given line, and all above it are titles. */
    CsvRecords(Lines lines, char separator, long headerLine, List<String> names) {
        super(lines);
        this.separator = separator;
        this.headerLine = headerLine;
        header = names.stream().map(Bytes::of).toArray(byte[][]::new);
        declare(names);
    }

    /** The cells of the present line, however many there are. */
    static List<String> cells(Lines lines, char separator) throws IOException {
        CsvRecords row = new CsvRecords(lines, separator, 0, List.of());
        row.split();
        return IntStream.range(0, row.edges.size() / 2)
                .mapToObj(i -> Bytes.text(
                        lines.bytes, lines.from + row.edges.getInt(2 * i), lines.from + row.edges.getInt(2 * i + 1)))
                .toList();
    }

    @Override
    boolean cut() throws IOException {
        if (lines.number < headerLine) {
            return false;
        }
        split();
        bytes = lines.bytes;
        int[] edge = edges.elements();
        int cells = edges.size() / 2;
        while (cells > 0 && edge[2 * cells - 2] == edge[2 * cells - 1]) {
            cells--;
        }
        if (cells > from.length) {
            throw new Unreadable("has " + cells + " cells, and the header " + from.length);
        }
        boolean isHeader = true;
        for (int column = 0; column < cells; column++) {
            set(column, lines.from + edge[2 * column], lines.from + edge[2 * column + 1]);
            isHeader = isHeader && is(column, header[column]);
        }
        clearFrom(cells);
        return !isHeader && lines.number != headerLine;
    }

    /** Finds each cell's edges, counted from the start of the line because joining lines may move it. */
    private void split() throws IOException {
        edges.clear();
        withQuotes.clear();
        int at = 0;
        do {
            byte[] line = lines.bytes;
            int start = lines.from + at;
            int stop = Bytes.find(line, start, lines.to, separator);
            start = Bytes.skipBlanks(line, start, stop);
            if (start < stop && line[start] == '"') {
                at = splitQuoted(start - lines.from + 1) + 1;
            } else {
                edges.add(start - lines.from);
                edges.add(Bytes.trimEnd(line, start, stop) - lines.from);
                at = stop - lines.from + 1;
            }
        } while (at <= lines.to - lines.from);
        for (int i = 0; i < withQuotes.size(); i++) {
            undouble(withQuotes.getInt(i));
        }
    }

    /** Adds the cell that begins here, after its quote, and returns where its separator is. */
    private int splitQuoted(int start) throws IOException {
        boolean doubled = false;
        int at = start;
        while (true) {
            int quote = Bytes.find(lines.bytes, lines.from + at, lines.to, '"');
            at = quote - lines.from;
            if (quote == lines.to) {
                if (lines.joined() == MOST_LINES_IN_A_ROW || !lines.join()) {
                    throw strayQuote();
                }
            } else if (quote + 1 < lines.to && lines.bytes[quote + 1] == '"') {
                doubled = true;
                at += 2;
            } else {
                int stop = Bytes.find(lines.bytes, quote + 1, lines.to, separator);
                if (Bytes.skipBlanks(lines.bytes, quote + 1, stop) < stop) {
                    throw strayQuote();
                }
                if (doubled) {
                    withQuotes.add(edges.size());
                }
                int first = Bytes.skipBlanks(lines.bytes, lines.from + start, quote);
                edges.add(first - lines.from);
                edges.add(Bytes.trimEnd(lines.bytes, first, quote) - lines.from);
                return stop - lines.from;
            }
        }
    }

    private Unreadable strayQuote() {
        lines.unjoin();
        return new Unreadable("has a quote that does not close at the end of its cell");
    }

    private void undouble(int edge) {
        byte[] line = lines.bytes;
        int written = lines.from + edges.getInt(edge);
        for (int at = written; at < lines.from + edges.getInt(edge + 1); ) {
            byte value = line[at];
            line[written++] = value;
            at += value == '"' ? 2 : 1;
        }
        edges.set(edge + 1, written - lines.from);
    }
}
