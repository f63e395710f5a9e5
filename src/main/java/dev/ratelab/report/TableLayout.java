package dev.ratelab.report;

import dev.ratelab.analysis.summary.ClientTable;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Makes a table easier to read in the report and the window, by leaving out what tells the reader nothing. */
public final class TableLayout {
    private TableLayout() {}

    /** Names each policy once, on the first of its rows. */
    public static Table withoutRepeats(Table table) {
        List<List<String>> rows = new ArrayList<>();
        String previous = null;
        for (List<String> row : table.rows()) {
            List<String> cells = new ArrayList<>(row);
            cells.set(0, row.get(0).equals(previous) ? "" : row.get(0));
            previous = row.get(0);
            rows.add(cells);
        }
        return new Table(table.header(), rows, table.textColumns());
    }

    /** A column's title that may wrap, but not between a number and its unit. */
    public static String title(String text) {
        return text.replaceAll("(?<=\\d) ", "\u00a0");
    }

    /** Whether the clients of this traffic can differ in a column. */
    public static boolean tellsApart(ClientTable.Column column, Traffic traffic) {
        return switch (column) {
            case TIER -> traffic.tiers().stream().anyMatch(tier -> !tier.isEmpty());
            case KIND -> traffic.hasAbuse();
            default -> true;
        };
    }

    public static Table withColumns(Table table, IntPredicate kept) {
        UnaryOperator<List<String>> cells = row ->
                IntStream.range(0, row.size()).filter(kept).mapToObj(row::get).toList();
        int textColumns =
                (int) IntStream.range(0, table.textColumns()).filter(kept).count();
        return new Table(
                cells.apply(table.header()), table.rows().stream().map(cells).toList(), textColumns);
    }
}
