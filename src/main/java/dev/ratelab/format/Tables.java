package dev.ratelab.format;

import dev.ratelab.analysis.ClientTable;
import dev.ratelab.analysis.Comparison;
import dev.ratelab.analysis.Results;
import dev.ratelab.analysis.Summary;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.sim.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The tables of a run, which the terminal prints and the window shows. */
public final class Tables {
    private static final String NONE = "–";
    private static final int MOST_ALERTS = 20;

    /** A table and what it is of. */
    public record Titled(String title, Table table) {}

    private record Row<T>(Summary lane, T item) {}

    private Tables() {}

    /** The outcomes, and each further table that the scenario has anything for. */
    public static List<Titled> of(Results results) {
        List<Summary> lanes = results.lanes();
        boolean endsDiffer = results.traffic().reacts() || results.noLimiter().isPresent();
        List<Titled> tables = new ArrayList<>();
        tables.add(new Titled(
                endsDiffer ? "Attempts" : "Outcomes",
                outcomes(lanes, results.scenario().peakSpanNanos())));
        if (endsDiffer) {
            tables.add(new Titled("How requests ended", fates(lanes)));
        }
        tables.add(new Titled("Rules", rules(lanes)));
        tables.add(new Titled("Groups", groups(lanes)));
        tables.add(new Titled("Alerts", alerts(lanes)));
        tables.add(new Titled(
                "Expectations",
                Table.of(results.checks())
                        .text("policy", Results.Check::policy)
                        .text("expected", check -> check.expectation().describe())
                        .figure("actual", check -> check.expectation().metric().format(check.actual()))
                        .figure("result", check -> check.met() ? "met" : "FAILED")
                        .build()));
        return tables.stream()
                .filter(titled -> !titled.table().rows().isEmpty())
                .toList();
    }

    private static Table outcomes(List<Summary> lanes, long spanNanos) {
        return Table.of(lanes)
                .text("policy", Summary::name)
                .count("offered", Summary::offered)
                .count("allowed", Summary::allowed)
                .count("delayed", Summary::delayed)
                .count("rejected", Summary::rejected)
                .figure("rate", lane -> Numbers.percent(lane.value(Metric.REJECTION_RATE)))
                .figure("wait p50", lane -> Durations.brief(lane.waits().p50Nanos()))
                .figure("p99", lane -> Durations.brief(lane.waits().p99Nanos()))
                .count("peak in " + Durations.label(spanNanos), Summary::peak)
                .figure("against limit", Tables::againstLimit)
                .figure("state/key", lane -> Numbers.bytes(lane.state().bytesPerKey()))
                .figure("in all", lane -> Numbers.bytes(lane.state().totalBytes()))
                .build();
    }

    private static String againstLimit(Summary lane) {
        return lane.ceiling()
                .map(ceiling -> Numbers.times(lane.overshoot().orElseThrow()) + " of "
                        + Numbers.grouped(ceiling.limit()) + (ceiling.global() ? " for all" : ""))
                .orElse(NONE);
    }

    private static Table fates(List<Summary> lanes) {
        Table.Builder<Summary> table = Table.of(lanes)
                .text("policy", Summary::name)
                .count("requests", lane -> lane.fate().requests())
                .figure("attempts each", lane -> Numbers.rounded(lane.value(Metric.AMPLIFICATION), 2))
                .count("served", lane -> lane.fate().served())
                .count("refused", lane -> lane.fate().refused())
                .count("overloaded", lane -> lane.fate().overloaded())
                .count("timed out", lane -> lane.fate().timedOut())
                .figure("goodput", lane -> Numbers.rounded(lane.goodputPerSecond(), 1) + "/s");
        if (lanes.stream().anyMatch(lane -> lane.latency().isPresent())) {
            table.figure(
                            "latency p50",
                            lane -> Durations.brief(lane.latency().orElseThrow().p50Nanos()))
                    .figure(
                            "p99",
                            lane -> Durations.brief(lane.latency().orElseThrow().p99Nanos()));
        }
        return table.build();
    }

    private static <T> Table.Builder<Row<T>> perLane(List<Summary> lanes, Function<Summary, Stream<T>> items) {
        return Table.of(lanes.stream()
                        .flatMap(lane -> items.apply(lane).map(item -> new Row<>(lane, item)))
                        .toList())
                .text("policy", row -> row.lane().name());
    }

    private static Table rules(List<Summary> lanes) {
        return perLane(
                        lanes,
                        lane -> lane.rules().stream()
                                .filter(rule ->
                                        lane.rules().size() > 1 || rule.dryRun() || rule.matched() < lane.offered()))
                .text("rule", row -> row.item().title() + (row.item().dryRun() ? " (dry run)" : ""))
                .count("matched", row -> row.item().matched())
                .count("had no room", row -> row.item().refused())
                .build();
    }

    public static Table groups(List<Summary> lanes) {
        return perLane(lanes, lane -> lane.groups().entrySet().stream())
                .text("group", row -> row.item().getKey())
                .count("requests", row -> row.item().getValue().requests())
                .count("served", row -> row.item().getValue().served())
                .figure("lost", row -> Numbers.percent(row.item().getValue().lostShare()))
                .build();
    }

    private static Table alerts(List<Summary> lanes) {
        return perLane(lanes, lane -> lane.alerts().stream().limit(MOST_ALERTS))
                .text(
                        "alert",
                        row -> row.item().alert()
                                + (row.lane().alerts().size() > MOST_ALERTS
                                        ? " (first " + MOST_ALERTS + " of "
                                                + row.lane().alerts().size() + ")"
                                        : ""))
                .figure("from", row -> Durations.label(row.item().fromNanos()))
                .figure("until", row -> Durations.label(row.item().untilNanos()))
                .build();
    }

    public static Table comparison(List<Comparison> rows, long spanNanos) {
        return Table.of(rows)
                .text("policy", row -> row.summary().name())
                .figure("accuracy", row -> row.accuracy().map(Numbers::percent).orElse(NONE))
                .figure(
                        "wrongly allowed",
                        row -> row.error()
                                .map(error -> Numbers.grouped(error.wronglyAllowed()))
                                .orElse(NONE))
                .figure(
                        "wrongly rejected",
                        row -> row.error()
                                .map(error -> Numbers.grouped(error.wronglyRejected()))
                                .orElse(NONE))
                .count(
                        "burst in " + Durations.label(spanNanos),
                        row -> row.summary().heldPeak())
                .figure("against limit", row -> againstLimit(row.summary()))
                .figure("smoothness", row -> Numbers.percent(row.smoothness()))
                .figure(
                        "added wait p99",
                        row -> Durations.brief(row.summary().waits().p99Nanos()))
                .figure("memory/key", row -> Numbers.bytes(row.summary().state().bytesPerKey()))
                .figure("in all", row -> Numbers.bytes(row.summary().state().totalBytes()))
                .build();
    }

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
        return switch (column) {
            case CLIENT -> clients.name(client);
            case TIER ->
                clients.tier(client).isEmpty() || clients.by() == ClientTable.By.PATH ? NONE : clients.tier(client);
            case KIND ->
                clients.by() == ClientTable.By.PATH ? NONE : clients.abusive(client) ? "abusive" : "legitimate";
            case REQUESTS -> Numbers.grouped(clients.attempts(client));
            case PEAK_RATE -> Numbers.grouped(clients.peak(client));
            case REJECTED -> Numbers.grouped(clients.rejected(client));
            case SHARE_REJECTED -> Numbers.percent(clients.shareRejected(client));
            case LOCK_OUT -> clients.rejected(client) == 0 ? NONE : Durations.brief(clients.lockOutNanos(client));
        };
    }

    public static Table clients(ClientTable clients, IntStream rows) {
        List<ClientTable.Column> columns = List.of(ClientTable.Column.values());
        return new Table(
                columns.stream().map(column -> title(clients, column)).toList(),
                rows.mapToObj(client -> columns.stream()
                                .map(column -> cell(clients, client, column))
                                .toList())
                        .toList(),
                ClientTable.Column.REQUESTS.ordinal());
    }
}
