package dev.ratelab.report;

import de.siegmar.fastcsv.writer.CsvWriter;
import dev.ratelab.io.Csv;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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

    private record Cells(List<?> header, List<? extends List<?>> rows) {}

    private final Cells forPeople;
    private final Cells forSheets;
    private final int textColumns;

    /**
     * A table that is the same for people and for spreadsheets.
     *
     * @param textColumns how many leading columns hold names; the rest hold figures and align right
     */
    public Table(List<?> header, List<? extends List<?>> rows, int textColumns) {
        this(new Cells(header, rows), new Cells(header, rows), textColumns);
    }

    private Table(Cells forPeople, Cells forSheets, int textColumns) {
        this.forPeople = forPeople;
        this.forSheets = forSheets;
        this.textColumns = textColumns;
    }

    /** The titles of the columns, in the user's language. */
    public List<String> header() {
        return render(forPeople.header());
    }

    /** The rows in the user's language. Each is rendered when it is read. */
    public List<List<String>> rows() {
        return lazily(forPeople.rows(), Table::render);
    }

    public int textColumns() {
        return textColumns;
    }

    private static List<String> render(List<?> row) {
        return row.stream().map(cell -> render(cell, Message::text)).toList();
    }

    private static String render(Object cell, Function<Message, String> language) {
        if (cell instanceof Optional<?> optional) {
            return optional.map(value -> render(value, language)).orElse(NONE);
        }
        return cell instanceof Message message ? language.apply(message) : (String) cell;
    }

    private static <A, B> List<B> lazily(List<A> items, Function<? super A, B> convert) {
        return new AbstractList<>() {
            @Override
            public B get(int index) {
                return convert.apply(items.get(index));
            }

            @Override
            public int size() {
                return items.size();
            }
        };
    }

    public String plain() {
        List<List<String>> all = Stream.concat(Stream.of(header()), rows().stream())
                .map(row -> row.stream().map(Words::printable).toList())
                .toList();
        int[] widths = IntStream.range(0, header().size())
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

    /** The width in a terminal, where an ideograph is as wide as two letters. */
    private static int width(String text) {
        return text.codePoints()
                .map(point -> Character.isIdeographic(point) ? 2 : 1)
                .sum();
    }

    public String markdown() {
        List<String> rule = IntStream.range(0, header().size())
                .mapToObj(column -> column < textColumns ? "---" : "---:")
                .toList();
        return Stream.concat(Stream.of(header(), rule), rows().stream())
                .map(row -> row.stream()
                        .map(cell -> Words.printable(cell).replaceAll("[\\\\|`*_\\[\\]<>&~]", "\\\\$0"))
                        .collect(Collectors.joining(" | ", "| ", " |\n")))
                .collect(Collectors.joining());
    }

    public String csv() {
        // A million rows may repeat a few words, so each word is looked up once.
        Map<Message, String> words = new HashMap<>();
        Function<Message, String> english = message ->
                message.arguments().isEmpty() ? words.computeIfAbsent(message, Message::english) : message.english();
        StringWriter text = new StringWriter();
        try (CsvWriter csv = Csv.writer(text)) {
            Stream.concat(Stream.of(forSheets.header()), forSheets.rows().stream())
                    .forEach(row -> csv.writeRecord(row.stream()
                            .map(cell -> render(cell, english))
                            .map(cell -> cell.equals(NONE) ? "" : Csv.text(cell))
                            .toList()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** Starts a table with a row for each item. */
    public static <T> Builder<T> of(List<T> items) {
        return new Builder<>(items);
    }

    /** Adds columns from left to right. */
    public static final class Builder<T> {
        private final List<T> items;
        private final Map<Message, Function<T, ?>> columns = new LinkedHashMap<>();
        private final Map<Message, Function<T, ?>> sheetColumns = new LinkedHashMap<>();
        private int textColumns;

        private Builder(List<T> items) {
            this.items = items;
        }

        /** A column of names, which aligns left. These columns come first. */
        public Builder<T> text(Message title, Function<T, ?> cell) {
            textColumns++;
            return figure(title, cell);
        }

        /** A column that aligns right and holds words, such as "met". */
        public Builder<T> figure(Message title, Function<T, ?> cell) {
            columns.put(title, cell);
            sheetColumns.put(title, cell);
            return this;
        }

        public Builder<T> count(Message title, ToLongFunction<T> cell) {
            return number(title, NumberStyle.COUNT, item -> (double) cell.applyAsLong(item));
        }

        /** A value that is not a number (NaN) leaves its cell empty. */
        public Builder<T> number(Message title, NumberStyle unit, ToDoubleFunction<T> cell) {
            return range(title, unit, item -> new double[] {cell.applyAsDouble(item)});
        }

        /**
         * A number that is uncertain when a log has only whole seconds. The first value assumes that each second's
         * requests were spread over it, and a second value that they came at once. A spreadsheet gets a column for each.
         */
        public Builder<T> range(Message title, NumberStyle unit, Function<T, double[]> cell) {
            columns.put(title, cell.andThen(values -> {
                double[] known = Arrays.stream(values).filter(Double::isFinite).toArray();
                return known.length == 0 ? NONE : unit.describe(known);
            }));
            sheetColumns.put(unit.sheetTitle(title), cell.andThen(values -> unit.plain(values[0])));
            if (items.stream().anyMatch(item -> cell.apply(item).length > 1)) {
                sheetColumns.put(
                        unit.sheetTitle(Message.of("report.columns.ifAtOnce", title)),
                        cell.andThen(values -> unit.plain(values[values.length - 1])));
            }
            return this;
        }

        /** A time that people also see without rounding. */
        Builder<T> exactTime(Message title, ToLongFunction<T> nanos) {
            return phrase(
                    title,
                    item -> Durations.label(nanos.applyAsLong(item)),
                    sheet -> sheet.number(title, NumberStyle.NANOS, nanos::applyAsLong));
        }

        /** A column that mixes words and numbers. In its place, a spreadsheet gets the columns that forSheet adds. */
        public Builder<T> phrase(Message title, Function<T, ?> cell, UnaryOperator<Builder<T>> forSheet) {
            columns.put(title, cell);
            sheetColumns.putAll(forSheet.apply(new Builder<>(items)).sheetColumns);
            return this;
        }

        public Table build() {
            return new Table(cells(columns), cells(sheetColumns), textColumns);
        }

        /** A row is computed when it is read, because an output needs only one of the table's two forms. */
        private Cells cells(Map<Message, Function<T, ?>> byTitle) {
            List<Function<T, ?>> cells = List.copyOf(byTitle.values());
            return new Cells(
                    List.copyOf(byTitle.keySet()),
                    lazily(
                            items,
                            item -> cells.stream().map(cell -> cell.apply(item)).toList()));
        }
    }
}
