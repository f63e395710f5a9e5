package dev.ratelab.log.records;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Splits the current line with FastCSV. The library gets one line at a time, so that a stray quote spoils only its own
 * line and not the rest of the file. It gets each byte as one character, so that bytes which are not UTF-8 survive.
 */
public final class CsvSplitter extends AbstractBaseCsvCallbackHandler<CsvSplitter> {
    private static final int MOST_LINES_IN_A_ROW = 100;

    /** The text of the row's cells, one after another. */
    byte[] bytes = {};

    // The start and the end of each cell, without the white space around it.
    int[] from = {};
    int[] to = {};

    private final Lines lines;
    private final char separator;

    private Iterator<CsvSplitter> rows;

    /** How much of the current line the library has got. It is past the line's length once it has the line break. */
    private int given;

    public CsvSplitter(Lines lines, char separator) {
        this.lines = lines;
        this.separator = separator;
        rows = newParser();
    }

    private Iterator<CsvSplitter> newParser() {
        return CsvReader.builder()
                .fieldSeparator(separator)
                .trimWhitespacesAroundQuotes(true)
                .allowExtraFields(true)
                .allowMissingFields(true)
                .build(this, new LineReader())
                .iterator();
    }

    /** The cells of the current line as text, or none if it has a stray quote. */
    public List<String> texts() throws IOException {
        try {
            IntStream cells = IntStream.range(0, split());
            return cells.mapToObj(cell -> Bytes.text(bytes, from[cell], to[cell]))
                    .toList();
        } catch (UnreadableException e) {
            return List.of();
        }
    }

    /** Returns the number of cells. */
    int split() throws IOException {
        given = 0;
        try {
            return rows.next().getFieldCount();
        } catch (CsvParseException | UncheckedIOException e) {
            // The library wraps whatever the reading throws, such as a cancellation.
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            if (!(cause instanceof CsvParseException)) {
                throw ExceptionUtils.asRuntimeException(cause);
            }
            lines.unjoin();
            rows = newParser();
            throw new UnreadableException("log.records.strayQuote");
        }
    }

    @Override
    protected void handleField(int cell, char[] text, int offset, int length, boolean quoted) {
        int start = cell == 0 ? 0 : to[cell - 1];
        if (cell == to.length || start + length > bytes.length) {
            from = IntArrays.grow(from, cell + 1);
            to = IntArrays.grow(to, cell + 1);
            bytes = ByteArrays.grow(bytes, start + length);
        }
        for (int i = 0; i < length; i++) {
            bytes[start + i] = (byte) text[offset + i];
        }
        from[cell] = Bytes.skipBlanks(bytes, start, start + length);
        to[cell] = Bytes.trimEnd(bytes, from[cell], start + length);
    }

    @Override
    protected CsvSplitter buildRecord() {
        return this;
    }

    private final class LineReader extends Reader {
        @Override
        public int read(char[] buffer, int offset, int room) throws IOException {
            if (given > lines.to - lines.from) {
                // The library reads past a line break only inside quotes.
                if (lines.joined == MOST_LINES_IN_A_ROW || !lines.join()) {
                    throw new CsvParseException("unclosed quote");
                }
                given = lines.lastPartOffset;
            }
            int start = lines.from + given;
            int count = Math.min(room, lines.to - start);
            for (int i = 0; i < count; i++) {
                // A line break inside a line must not end the row. The added bit is lost again in handleField.
                byte value = lines.bytes[start + i];
                buffer[offset + i] = (char) (value == '\r' || value == '\n' ? value | 0x100 : value & 0xff);
            }
            if (count < room) {
                buffer[offset + count++] = '\n';
            }
            given += count;
            return count;
        }

        @Override
        public void close() {}
    }
}
