package dev.ratelab.report;

import de.siegmar.fastcsv.writer.CsvWriter;
import dev.ratelab.io.Csv;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Rows under a header, for a terminal, the window, Markdown or a spreadsheet.
 *
 * <p>A cell is a {@link Message}, a string that is the same in every language (a name or a number), or an {@link
 * Optional} of one of these. People read the table in their own language. The form for spreadsheets is always in
 * English, with plain numbers and with the units in its header.
 */
public final class Table {
    /** Stands in a cell that has no value. An empty Optional is shown the same way. */
    public static final String NONE = "–";

    // Each form is the header and then the rows. They are computed when they are read, because an output needs only
    // one.
    private final Supplier<Stream<List<?>>> forPeople;
    private final Supplier<Stream<List<?>>> forSheets;
    private final int textColumns;

    /** A table without a form of its own for spreadsheets. The first textColumns hold names; the rest align right. */
    public Table(List<?> header, List<? extends List<?>> rows, int textColumns) {
        forPeople = () -> Stream.concat(Stream.of(header), rows.stream());
        forSheets = forPeople;
        this.textColumns = textColumns;
    }

    private Table(Builder<?> builder) {
        forPeople = () -> builder.lines(false);
        forSheets = () -> builder.lines(true);
        textColumns = builder.textColumns;
    }

    /** The titles of the columns, in the user's language. */
    public List<String> header() {
        return lines().findFirst().orElseThrow();
    }

    public List<List<String>> rows() {
        return lines().skip(1).toList();
    }

    public int textColumns() {
        return textColumns;
    }

    private Stream<List<String>> lines() {
        return forPeople
                .get()
                .map(row ->
                        row.stream().map(cell -> render(cell, Message::text)).toList());
    }

    private static String render(Object cell, Function<Message, String> language) {
        if (cell instanceof Optional<?> optional) {
            return optional.map(value -> render(value, language)).orElse(NONE);
        }
        return cell instanceof Message message ? language.apply(message) : (String) cell;
    }

    public String plain() {
        List<List<String>> all =
                lines().map(row -> row.stream().map(Words::printable).toList()).toList();
        int[] widths = new int[all.get(0).size()];
        all.forEach(row -> Arrays.setAll(widths, column -> Math.max(widths[column], width(row.get(column)))));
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

    /** The width in a terminal, where an ideograph is as wide as two letters. */
    private static int width(String text) {
        return text.codePoints().map(c -> Character.isIdeographic(c) ? 2 : 1).sum();
    }

    public String markdown() {
        String rule = "|" + " --- |".repeat(textColumns) + " ---: |".repeat(header().size() - textColumns) + "\n";
        return markdown(header()) + rule + rows().stream().map(Table::markdown).collect(Collectors.joining());
    }

    private static String markdown(List<String> row) {
        return row.stream()
                .map(cell -> Words.printable(cell).replaceAll("[\\\\|`*_\\[\\]<>&~]", "\\\\$0"))
                .collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    public String csv() {
        // A million rows may repeat a few words, so each word is looked up once.
        Map<Message, String> words = new HashMap<>();
        Function<Message, String> english = message ->
                message.arguments().isEmpty() ? words.computeIfAbsent(message, Message::english) : message.english();
        StringWriter text = new StringWriter();
        try (CsvWriter csv = Csv.writer(text)) {
            Function<Object, String> asCell = cell -> Csv.text(render(cell, english));
            forSheets
                    .get()
                    .map(row -> row.stream()
                            .map(asCell.andThen(cell -> cell.equals(NONE) ? "" : cell))
                            .toList())
                    .forEach(csv::writeRecord);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** Starts a table with a row for each item. */
    public static <T> Builder<T> of(List<T> items) {
        return new Builder<>(items);
    }

    /** Adds columns from left to right. A column's title is a {@link Message}, or the key of one. */
    public static final class Builder<T> {
        private final List<T> items;
        private final Map<Message, Function<T, ?>> columns = new LinkedHashMap<>();
        private final Map<Message, Function<T, ?>> sheetColumns = new LinkedHashMap<>();
        private int textColumns;

        private Builder(List<T> items) {
            this.items = items;
        }

        /** A column of names, which aligns left. These columns come first. */
        public Builder<T> text(Object title, Function<T, ?> cell) {
            textColumns++;
            return figure(title, cell);
        }

        /** A column that aligns right and holds words, such as "met". */
        public Builder<T> figure(Object title, Function<T, ?> cell) {
            columns.put(message(title), cell);
            sheetColumns.put(message(title), cell);
            return this;
        }

        public Builder<T> count(Object title, ToLongFunction<T> cell) {
            return number(title, NumberStyle.COUNT, item -> (double) cell.applyAsLong(item));
        }

        /** A value that is not a number (NaN) leaves its cell empty. */
        public Builder<T> number(Object title, NumberStyle unit, ToDoubleFunction<T> cell) {
            return range(title, unit, item -> new double[] {cell.applyAsDouble(item)});
        }

        /**
         * A number that is uncertain when a log has only whole seconds. The first value assumes that each second's
         * requests were spread over it, and a second value that they came at once. A spreadsheet gets a column for each.
         */
        public Builder<T> range(Object title, NumberStyle unit, Function<T, double[]> cell) {
            columns.put(message(title), cell.andThen(values -> {
                double[] known = Arrays.stream(values).filter(Double::isFinite).toArray();
                return known.length == 0 ? NONE : unit.describe(known);
            }));
            sheetColumns.put(unit.sheetTitle(message(title)), cell.andThen(values -> unit.plain(values[0])));
            if (items.stream().anyMatch(item -> cell.apply(item).length > 1)) {
                Message atOnce = unit.sheetTitle(Message.of("report.columns.ifAtOnce", message(title)));
                sheetColumns.put(atOnce, cell.andThen(values -> unit.plain(values[values.length - 1])));
            }
            return this;
        }

        /** Shows people this cell in place of the columns that forSheets adds, which only a spreadsheet gets. */
        Builder<T> phrase(String titleKey, Function<T, ?> cell, UnaryOperator<Builder<T>> forSheets) {
            columns.put(Message.of(titleKey), cell);
            sheetColumns.putAll(forSheets.apply(new Builder<>(items)).sheetColumns);
            return this;
        }

        /** The same, where a spreadsheet gets one number under the same title. */
        Builder<T> phrase(String titleKey, Function<T, ?> cell, NumberStyle unit, ToDoubleFunction<T> number) {
            return phrase(titleKey, cell, sheet -> sheet.number(titleKey, unit, number));
        }

        /** A time that people see without rounding. */
        Builder<T> exactTime(String titleKey, ToLongFunction<T> nanos) {
            return phrase(
                    titleKey, item -> Durations.label(nanos.applyAsLong(item)), NumberStyle.NANOS, nanos::applyAsLong);
        }

        private static Message message(Object title) {
            return title instanceof String key ? Message.of(key) : (Message) title;
        }

        public Table build() {
            return new Table(this);
        }

        private Stream<List<?>> lines(boolean forSheets) {
            Map<Message, Function<T, ?>> cells = forSheets ? sheetColumns : columns;
            Function<T, List<?>> row = item ->
                    cells.values().stream().map(cell -> cell.apply(item)).toList();
            return Stream.concat(
                    Stream.of(List.copyOf(cells.keySet())), items.stream().map(row));
        }
    }
}
