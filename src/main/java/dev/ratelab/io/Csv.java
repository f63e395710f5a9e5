package dev.ratelab.io;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.OutputStreamWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Writes CSV that a spreadsheet can open safely. */
public final class Csv {
    private Csv() {}

    public static CsvWriter writer(Writer out) {
        return CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(out);
    }

    /** Saves a file of the records that the content writes. */
    public static void save(Path file, Consumer<CsvWriter> content) {
        Disk.save(file, out -> {
            CsvWriter csv = writer(new OutputStreamWriter(out, StandardCharsets.UTF_8));
            content.accept(csv);
            csv.flush();
        });
    }

    /** Turns users' text into one cell, quoted if it has to be. The result is for one thread. */
    public static UnaryOperator<String> cells() {
        StringWriter line = new StringWriter();
        CsvWriter csv = CsvWriter.builder().bufferSize(0).build(line);
        return cell -> {
            line.getBuffer().setLength(0);
            csv.writeRecord(text(cell));
            return line.getBuffer().substring(0, line.getBuffer().length() - "\r\n".length());
        };
    }

    /** Users' text, with an apostrophe before anything that a spreadsheet would run as a formula. */
    public static String text(String cell) {
        String start = cell.stripLeading();
        return !start.isEmpty() && "=+-@".indexOf(start.charAt(0)) >= 0 && cell.length() > 1 ? "'" + cell : cell;
    }

    /** Undoes {@link #text}. */
    public static String original(String cell) {
        return cell.startsWith("'") && text(cell.substring(1)).equals(cell) ? cell.substring(1) : cell;
    }
}
