package dev.ratelab.report;

import dev.ratelab.analysis.Comparison;
import dev.ratelab.analysis.Results;
import dev.ratelab.analysis.Summary;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The tables of a run, which the terminal prints and the window shows. On a log of whole seconds, figures are ranges. */
public final class Tables {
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
        tables.add(new Titled("Rules", rules(lanes, results.traffic().hasUnitCosts())));
        tables.add(new Titled("Groups", groups(lanes)));
        tables.add(new Titled("Alerts", alerts(lanes)));
        tables.add(new Titled(
                "Expectations",
                Table.of(results.checks())
                        .text("policy", Results.Check::policy)
                        .text("expected", check -> check.expectation().describe())
                        .figure("actual", Results.Check::actual)
                        .figure("result", check -> check.met() ? "met" : "FAILED")
                        .build()));
        return tables.stream()
                .filter(titled -> !titled.table().rows().isEmpty())
                .toList();
    }

    private static Function<Summary, double[]> range(Metric metric) {
        return range(lane -> lane.value(metric));
    }

    private static Function<Summary, double[]> range(ToDoubleFunction<Summary> figure) {
        return lane -> lane.range(figure);
    }

    private static Function<Summary, double[]> whole(ToLongFunction<Summary> figure) {
        return range(lane -> (double) figure.applyAsLong(lane));
    }

    private static Table outcomes(List<Summary> lanes, long spanNanos) {
        Table.Builder<Summary> table = Table.of(lanes)
                .text("policy", Summary::name)
                .range("offered", Unit.COUNT, range(Metric.OFFERED))
                .range("allowed", Unit.COUNT, range(Metric.ALLOWED))
                .range("delayed", Unit.COUNT, range(Metric.DELAYED))
                .range("rejected", Unit.COUNT, range(Metric.REJECTED))
                .range("rate", Unit.SHARE, range(Metric.REJECTION_RATE))
                .range("wait p50", Unit.NANOS, whole(lane -> lane.waits().p50Nanos()))
                .range("p99", Unit.NANOS, range(Metric.WAIT_P99))
                .range("peak in " + Durations.label(spanNanos), Unit.COUNT, range(Metric.PEAK));
        return againstLimit(table, lane -> lane)
                .range("state/key", Unit.BYTES, range(Metric.STATE_PER_KEY))
                .range("in all", Unit.BYTES, whole(lane -> lane.state().totalBytes()))
                .build();
    }

    private static <T> Table.Builder<T> againstLimit(Table.Builder<T> table, Function<T, Summary> lane) {
        return table.phrase(
                "against limit",
                lane.andThen(Tables::againstLimit),
                sheet -> sheet.range(
                                "peak ÷ limit",
                                Unit.MULTIPLE,
                                lane.andThen(range(end -> end.overshoot().orElse(Double.NaN))))
                        .number(
                                "limit",
                                Unit.COUNT,
                                item -> lane.apply(item)
                                        .fullestRule()
                                        .map(rule -> (double) rule.limit())
                                        .orElse(Double.NaN))
                        .number(
                                "span of the limit",
                                Unit.NANOS,
                                item -> lane.apply(item)
                                        .fullestRule()
                                        .map(rule -> (double) rule.yardstick().spanNanos())
                                        .orElse(Double.NaN)));
    }

    /** "2.0× of 10", with whatever tells this limit from one on the peak beside it. */
    private static String againstLimit(Summary lane) {
        return lane.fullestRule()
                .map(fullest -> Unit.MULTIPLE.write(
                                lane.range(end -> rulePeak(end, fullest.rule()).overshoot()))
                        + " of " + Numbers.grouped(fullest.limit())
                        + (fullest.yardstick().spanNanos() == lane.spanNanos()
                                ? ""
                                : " in " + Durations.label(fullest.yardstick().spanNanos()))
                        + (lane.rules().size() > 1
                                ? " (" + lane.rules().get(fullest.rule()).title() + ")"
                                : lane.policy().rules().get(0).global() ? " for all" : ""))
                .orElse(Table.NONE);
    }

    private static Summary.RulePeak rulePeak(Summary lane, int rule) {
        return lane.rules().get(rule).peak().orElseThrow();
    }

    private static Table fates(List<Summary> lanes) {
        Table.Builder<Summary> table = Table.of(lanes)
                .text("policy", Summary::name)
                .range("requests", Unit.COUNT, whole(lane -> lane.fate().requests()))
                .range("attempts each", Unit.NUMBER, range(Metric.AMPLIFICATION))
                .range("served", Unit.COUNT, whole(lane -> lane.fate().served()))
                .range("refused", Unit.COUNT, whole(lane -> lane.fate().refused()))
                .range("overloaded", Unit.COUNT, whole(lane -> lane.fate().overloaded()))
                .range("timed out", Unit.COUNT, whole(lane -> lane.fate().timedOut()))
                .range("goodput", Unit.PER_SECOND, range(Metric.GOODPUT));
        if (lanes.stream().anyMatch(lane -> lane.latency().isPresent())) {
            table.range(
                            "latency p50",
                            Unit.NANOS,
                            whole(lane -> lane.latency().orElseThrow().p50Nanos()))
                    .range("p99", Unit.NANOS, range(Metric.LATENCY_P99));
        }
        return table.build();
    }

    private static <T> Table.Builder<Row<T>> perLane(List<Summary> lanes, Function<Summary, Stream<T>> items) {
        return Table.of(lanes.stream()
                        .flatMap(lane -> items.apply(lane).map(item -> new Row<>(lane, item)))
                        .toList())
                .text("policy", row -> row.lane().name());
    }

    /** A policy's only rule is left out if the table of outcomes says all there is to say of it. */
    private static Table rules(List<Summary> lanes, boolean unitCosts) {
        Function<ToDoubleFunction<Summary.RuleCount>, Function<Row<Integer>, double[]>> range = figure ->
                row -> row.lane().range(end -> figure.applyAsDouble(end.rules().get(row.item())));
        Function<Row<Integer>, Summary.RuleCount> rule =
                row -> row.lane().rules().get(row.item());
        Function<Row<Integer>, Optional<Summary.RulePeak>> peak = rule.andThen(Summary.RuleCount::peak);
        return perLane(
                        lanes,
                        lane -> IntStream.range(0, lane.rules().size())
                                .filter(i -> needsOwnRow(lane, lane.rules().get(i)))
                                .boxed())
                .text("rule", rule.andThen(each -> each.title() + (each.dryRun() ? " (dry run)" : "")))
                .text(
                        "key",
                        row -> row.lane()
                                .policy()
                                .rules()
                                .get(row.item())
                                .settings()
                                .text(Rule.KEY))
                .text(
                        "counts",
                        peak.andThen(each -> each.map(
                                        own -> own.yardstick().countsCost() && !unitCosts ? "cost" : "requests")
                                .orElse(Table.NONE)))
                .range("matched", Unit.COUNT, range.apply(each -> (double) each.matched()))
                .range("had no room", Unit.COUNT, range.apply(each -> (double) each.refused()))
                .range(
                        "peak",
                        Unit.COUNT,
                        range.apply(each ->
                                each.peak().map(own -> (double) own.peak()).orElse(Double.NaN)))
                .number(
                        "limit",
                        Unit.COUNT,
                        row -> peak.apply(row).map(own -> (double) own.limit()).orElse(Double.NaN))
                .number(
                        "in",
                        Unit.NANOS,
                        row -> peak.apply(row)
                                .map(own -> (double) own.yardstick().spanNanos())
                                .orElse(Double.NaN))
                .range(
                        "against limit",
                        Unit.MULTIPLE,
                        range.apply(each -> each.peak()
                                .filter(unused -> each.matched() > 0)
                                .map(Summary.RulePeak::overshoot)
                                .orElse(Double.NaN)))
                .build();
    }

    private static boolean needsOwnRow(Summary lane, Summary.RuleCount rule) {
        return lane.rules().size() > 1
                || rule.dryRun()
                || rule.matched() < lane.offered()
                || rule.peak().filter(own -> own.peak() != lane.peak()).isPresent();
    }

    public static Table groups(List<Summary> lanes) {
        Function<ToDoubleFunction<Summary.Fate>, Function<Row<String>, double[]>> range = figure -> row ->
                row.lane().range(end -> figure.applyAsDouble(end.groups().getOrDefault(row.item(), Summary.Fate.NONE)));
        return perLane(lanes, lane -> lane.groups().keySet().stream())
                .text("group", Row::item)
                .range("requests", Unit.COUNT, range.apply(fate -> (double) fate.requests()))
                .range("served", Unit.COUNT, range.apply(fate -> (double) fate.served()))
                .range("lost", Unit.SHARE, range.apply(Summary.Fate::lostShare))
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
                .phrase(
                        "from",
                        row -> Durations.label(row.item().fromNanos()),
                        sheet -> sheet.number(
                                "from", Unit.NANOS, row -> (double) row.item().fromNanos()))
                .phrase(
                        "until",
                        row -> Durations.label(row.item().untilNanos()),
                        sheet -> sheet.number(
                                "until", Unit.NANOS, row -> (double) row.item().untilNanos()))
                .build();
    }

    public static Table comparison(List<Comparison> rows, long spanNanos) {
        Function<Function<Summary, double[]>, Function<Comparison, double[]>> ofSummary =
                figure -> figure.compose(Comparison::summary);
        boolean oneSpan = rows.stream()
                .flatMap(row -> row.summary().fullestRule().stream())
                .allMatch(rule -> rule.yardstick().spanNanos() == spanNanos);
        Table.Builder<Comparison> table = Table.of(rows)
                .text("policy", row -> row.summary().name())
                .range("accuracy", Unit.SHARE, row -> row.range(Comparison::accuracy))
                .range(
                        oneSpan ? "burst in " + Durations.label(spanNanos) : "burst",
                        Unit.COUNT,
                        ofSummary.apply(whole(lane ->
                                lane.fullestRule().map(Summary.RulePeak::peak).orElse(lane.peak()))));
        return againstLimit(table, Comparison::summary)
                .range("served against exact log", Unit.SHARE, row -> row.range(Comparison::servedAgainstExact))
                .range("smoothness", Unit.SHARE, row -> row.range(Comparison::smoothness))
                .range("added wait p99", Unit.NANOS, ofSummary.apply(range(Metric.WAIT_P99)))
                .range("memory/key", Unit.BYTES, ofSummary.apply(range(Metric.STATE_PER_KEY)))
                .range(
                        "in all",
                        Unit.BYTES,
                        ofSummary.apply(whole(lane -> lane.state().totalBytes())))
                .build();
    }
}
