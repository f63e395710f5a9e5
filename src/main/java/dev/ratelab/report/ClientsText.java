package dev.ratelab.report;

import dev.ratelab.analysis.ClientTable;
import dev.ratelab.analysis.Summary;
import dev.ratelab.model.Durations;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The table of clients, which the terminal, the report and the window show. */
public final class ClientsText {
    private ClientsText() {}

    public static String title(ClientTable clients, ClientTable.Column column) {
        Summary summary = clients.summary();
        return switch (column) {
            case CLIENT -> clients.by().name().toLowerCase(Locale.ROOT);
            case TIER -> "tier";
            case KIND -> "kind";
            case REQUESTS -> summary.offered() > summary.fate().requests() ? "attempts" : "requests";
            case PEAK_RATE -> "most sent in " + Durations.label(summary.spanNanos());
            case REJECTED -> "rejected";
            case SHARE_REJECTED -> "share rejected";
            case LOCK_OUT -> "longest lock-out";
        };
    }

    public static String cell(ClientTable clients, int client, ClientTable.Column column) {
        return withColumn(Table.of(List.of(client)), clients, column)
                .build()
                .rows()
                .get(0)
                .get(0);
    }

    public static Table table(ClientTable clients, IntStream rows) {
        Table.Builder<Integer> table = Table.of(rows.boxed().toList());
        Stream.of(ClientTable.Column.values()).forEach(column -> withColumn(table, clients, column));
        return table.build();
    }

    private static Table.Builder<Integer> withColumn(
            Table.Builder<Integer> table, ClientTable clients, ClientTable.Column column) {
        String title = title(clients, column);
        boolean byPath = clients.by() == ClientTable.By.PATH;
        return switch (column) {
            case CLIENT -> table.text(title, clients::name);
            case TIER ->
                table.text(title, row -> clients.tier(row).isEmpty() || byPath ? Table.NONE : clients.tier(row));
            case KIND ->
                table.text(title, row -> byPath ? Table.NONE : clients.abusive(row) ? "abusive" : "legitimate");
            case REQUESTS -> table.range(title, Unit.COUNT, row -> clients.range(end -> (double) end.attempts(row)));
            case PEAK_RATE -> table.range(title, Unit.COUNT, row -> clients.range(end -> (double) end.peak(row)));
            case REJECTED -> table.range(title, Unit.COUNT, row -> clients.range(end -> (double) end.rejected(row)));
            case SHARE_REJECTED -> table.range(title, Unit.SHARE, row -> clients.range(end -> end.shareRejected(row)));
            case LOCK_OUT ->
                table.range(
                        title,
                        Unit.NANOS,
                        row -> clients.range(
                                end -> end.rejected(row) == 0 ? Double.NaN : (double) end.lockOutNanos(row)));
        };
    }
}
