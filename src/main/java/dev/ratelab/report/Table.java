package dev.ratelab.report;

import de.siegmar.fastcsv.writer.CsvWriter;
import dev.ratelab.io.Csv;
import dev.ratelab.model.Words;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Rows of text under a header, for a terminal, Markdown or a spreadsheet.
 *
 * @param textColumns how many leading columns hold names; the rest hold figures and align right
 * @param sheetHeader the header for a spreadsheet, which gives the units
 * @param sheetRows the rows for a spreadsheet, whose numbers are plain
 */
public record Table(
        List<String> header,
        List<List<String>> rows,
        int textColumns,
        List<String> sheetHeader,
        List<List<String>> sheetRows) {
    /** Stands in a cell that has no value. */
    public static final String NONE = "–";

    /** For a table that has no numbers to write differently. */
    public Table(List<String> header, List<List<String>> rows, int textColumns) {
        this(header, rows, textColumns, header, rows);
    }

    public String plain() {
        List<List<String>> all = Stream.concat(Stream.of(header), rows.stream())
                .map(row -> row.stream().map(Words::printable).toList())
                .toList();
        int[] widths = IntStream.range(0, header.size())
                .map(column -> all.stream()
                        .mapToInt(row -> width(row.get(column)))
                        .max()
                        .orElse(0))
                .toArray();
        StringBuilder text = new StringBuilder();
        for (List<String> row : all) {
            StringJoiner line = new StringJoiner("  ");
            for (int column = 0; column < row.size(); column++) {
                String padding = " ".repeat(widths[column] - width(row.get(column)));
                line.add(column < textColumns ? row.get(column) + padding : padding + row.get(column));
            }
            text.append(line.toString().stripTrailing()).append('\n');
        }
        return text.toString();
    }

    /** Terminal cells, of which an ideograph takes two. */
    private static int width(String text) {
        return text.codePoints()
                .map(point -> Character.isIdeographic(point) ? 2 : 1)
                .sum();
    }

    public String markdown() {
        List<String> rule = IntStream.range(0, header.size())
                .mapToObj(column -> column < textColumns ? "---" : "---:")
                .toList();
        return Stream.concat(Stream.of(header, rule), rows.stream())
                .map(row -> row.stream()
                        .map(cell -> Words.printable(cell).replaceAll("[\\\\|`*_\\[\\]<>&~]", "\\\\$0"))
                        .collect(Collectors.joining(" | ", "| ", " |\n")))
                .collect(Collectors.joining());
    }

    public String csv() {
        StringWriter text = new StringWriter();
        try (CsvWriter csv = Csv.writer(text)) {
            Stream.concat(Stream.of(sheetHeader), sheetRows.stream())
                    .forEach(row -> csv.writeRecord(row.stream().map(Csv::text).toList()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** A table with a row for each item. */
    public static <T> Builder<T> of(List<T> items) {
        return new Builder<>(items);
    }

    /** Adds columns from left to right. */
    public static final class Builder<T> {
        private final List<T> items;
        private final Map<String, Function<T, String>> columns = new LinkedHashMap<>();
        private final Map<String, Function<T, String>> sheetColumns = new LinkedHashMap<>();
        private int textColumns;

        private Builder(List<T> items) {
            this.items = items;
        }

        public Builder<T> text(String title, Function<T, String> cell) {
            textColumns++;
            return figure(title, cell);
        }

        /** A column that aligns right and holds words, such as "met". */
        public Builder<T> figure(String title, Function<T, String> cell) {
            columns.put(title, cell);
            sheetColumns.put(title, cell.andThen(text -> text.equals(NONE) ? "" : text));
            return this;
        }

        public Builder<T> count(String title, ToLongFunction<T> cell) {
            return number(title, Unit.COUNT, item -> (double) cell.applyAsLong(item));
        }

        /** A value that is not a number (NaN) leaves its cell empty. */
        public Builder<T> number(String title, Unit unit, ToDoubleFunction<T> cell) {
            return range(title, unit, item -> new double[] {cell.applyAsDouble(item)});
        }

        /**
         * A number that a log of whole seconds may not settle. The first value is with each second's requests spread,
         * and a second value is with them all at once. A spreadsheet gets a column for each.
         */
        public Builder<T> range(String title, Unit unit, Function<T, double[]> cell) {
            columns.put(
                    title,
                    cell.andThen(values -> Arrays.stream(values)
                                    .filter(Double::isFinite)
                                    .toArray())
                            .andThen(values -> values.length == 0 ? NONE : unit.write(values)));
            sheetColumns.put(title + unit.headerSuffix, cell.andThen(values -> plain(unit, values[0])));
            if (items.stream().anyMatch(item -> cell.apply(item).length > 1)) {
                sheetColumns.put(
                        title + " if at once" + unit.headerSuffix,
                        cell.andThen(values -> plain(unit, values[values.length - 1])));
            }
            return this;
        }

        private static String plain(Unit unit, double value) {
            return Double.isFinite(value) ? unit.plain(value) : "";
        }

        /** A column of words and numbers for the eye. A spreadsheet gets the columns that the second step adds. */
        public Builder<T> phrase(String title, Function<T, String> cell, UnaryOperator<Builder<T>> forSheet) {
            columns.put(title, cell);
            sheetColumns.putAll(forSheet.apply(new Builder<>(items)).sheetColumns);
            return this;
        }

        public Table build() {
            return new Table(
                    List.copyOf(columns.keySet()),
                    rows(columns),
                    textColumns,
                    List.copyOf(sheetColumns.keySet()),
                    rows(sheetColumns));
        }

        /** A row is written when it is read, because an output needs either the rows for the eye or those for a spreadsheet. */
        private List<List<String>> rows(Map<String, Function<T, String>> byTitle) {
            List<Function<T, String>> cells = List.copyOf(byTitle.values());
            return new AbstractList<>() {
                @Override
                public List<String> get(int row) {
                    return cells.stream()
                            .map(cell -> cell.apply(items.get(row)))
                            .toList();
                }

                @Override
                public int size() {
                    return items.size();
                }
            };
        }
    }
}
