package dev.ratelab.format;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.Writer;

/** Writes CSV that a spreadsheet can open safely. */
public final class Csv {
    private Csv() {}

    public static CsvWriter writer(Writer out) {
        return CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(out);
    }

    /** Users' text, with an apostrophe before anything that a spreadsheet would run as a formula. */
    public static String text(String cell) {
        String start = cell.stripLeading();
        return !start.isEmpty() && "=+-@".indexOf(start.charAt(0)) >= 0 && cell.length() > 1 ? "'" + cell : cell;
    }
}
