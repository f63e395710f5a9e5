package dev.ratelab.format;

import de.siegmar.fastcsv.writer.CsvWriter;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Rows of text under a header, for a terminal, Markdown or a spreadsheet.
 *
 * @param textColumns how many leading columns hold names; the rest hold figures and align right
 */
public record Table(List<String> header, List<List<String>> rows, int textColumns) {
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
            Stream.concat(Stream.of(header), rows.stream())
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
        private int textColumns;

        private Builder(List<T> items) {
            this.items = items;
        }

        public Builder<T> text(String title, Function<T, String> cell) {
            textColumns++;
            return figure(title, cell);
        }

        public Builder<T> figure(String title, Function<T, String> cell) {
            columns.put(title, cell);
            return this;
        }

        public Builder<T> count(String title, ToLongFunction<T> cell) {
            return figure(title, item -> Numbers.grouped(cell.applyAsLong(item)));
        }

        public Table build() {
            return new Table(
                    List.copyOf(columns.keySet()),
                    items.stream()
                            .map(item -> columns.values().stream()
                                    .map(cell -> cell.apply(item))
                                    .toList())
                            .toList(),
                    textColumns);
        }
    }
}
