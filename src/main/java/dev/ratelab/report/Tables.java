package dev.ratelab.report;

import dev.ratelab.analysis.Comparison;
import dev.ratelab.analysis.Results;
import dev.ratelab.analysis.Summary;
import dev.ratelab.model.Durations;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Metric;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The tables of a run, which the terminal prints and the window shows. On a log of whole seconds, figures are ranges. */
public final class Tables {
    private static final int MOST_ALERTS = 20;

    /** A table and its title in the user's language. */
    public record Titled(String title, Table table) {}

    private record Row<T>(Summary lane, T item) {}

    private Tables() {}

    /** The table of outcomes, and each further table that has any rows. */
    public static List<Titled> of(Results results) {
        List<Summary> lanes = results.lanes();
        boolean endsDiffer = results.traffic().reacts() || results.noLimiter().isPresent();
        List<Titled> tables = new ArrayList<>();
        tables.add(titled(
                endsDiffer ? "report.tables.attempts" : "report.tables.outcomes",
                outcomes(lanes, results.scenario().peakSpanNanos())));
        if (endsDiffer) {
            tables.add(titled("report.tables.ends", fates(lanes)));
        }
        tables.add(titled("report.tables.rules", rules(lanes, results.traffic().hasUnitCosts())));
        tables.add(titled("report.tables.groups", groups(lanes)));
        tables.add(titled("report.tables.alerts", alerts(lanes)));
        tables.add(titled(
                "report.tables.expectations",
                Table.of(results.checks())
                        .text(Message.of("report.columns.policy"), Results.Check::policy)
                        .text(
                                Message.of("report.columns.expected"),
                                check -> check.expectation().describe())
                        .figure(Message.of("report.columns.actual"), Results.Check::actualValue)
                        .figure(
                                Message.of("report.columns.result"),
                                check -> Message.of(check.met() ? "report.tables.met" : "report.tables.failed"))
                        .build()));
        return tables.stream()
                .filter(titled -> !titled.table().rows().isEmpty())
                .toList();
    }

    private static Titled titled(String key, Table table) {
        return new Titled(Message.of(key).text(), table);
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
                .text(Message.of("report.columns.policy"), Summary::name)
                .range(Message.of("report.columns.offered"), Unit.COUNT, range(Metric.OFFERED))
                .range(Message.of("report.columns.allowed"), Unit.COUNT, range(Metric.ALLOWED))
                .range(Message.of("report.columns.delayed"), Unit.COUNT, range(Metric.DELAYED))
                .range(Message.of("report.columns.rejected"), Unit.COUNT, range(Metric.REJECTED))
                .range(Message.of("report.columns.rejectedShare"), Unit.SHARE, range(Metric.REJECTION_RATE))
                .range(
                        Message.of("report.columns.waitP50"),
                        Unit.NANOS,
                        whole(lane -> lane.waits().p50Nanos()))
                .range(Message.of("report.columns.p99"), Unit.NANOS, range(Metric.WAIT_P99))
                .range(Message.of("report.columns.peakIn", Durations.label(spanNanos)), Unit.COUNT, range(Metric.PEAK));
        return againstLimit(table, lane -> lane)
                .range(Message.of("report.columns.statePerKey"), Unit.BYTES, range(Metric.STATE_PER_KEY))
                .range(
                        Message.of("report.columns.inAll"),
                        Unit.BYTES,
                        whole(lane -> lane.state().totalBytes()))
                .build();
    }

    private static <T> Table.Builder<T> againstLimit(Table.Builder<T> table, Function<T, Summary> lane) {
        return table.phrase(
                Message.of("report.columns.againstLimit"),
                lane.andThen(own -> own.fullestRule().map(fullest -> againstLimit(own, fullest))),
                sheet -> sheet.range(
                                Message.of("report.columns.peakOverLimit"),
                                Unit.MULTIPLE,
                                lane.andThen(range(end -> end.overshoot().orElse(Double.NaN))))
                        .number(
                                Message.of("report.columns.limit"),
                                Unit.COUNT,
                                item -> lane.apply(item)
                                        .fullestRule()
                                        .map(rule -> (double) rule.limit())
                                        .orElse(Double.NaN))
                        .number(
                                Message.of("report.columns.limitSpan"),
                                Unit.NANOS,
                                item -> lane.apply(item)
                                        .fullestRule()
                                        .map(rule -> (double) rule.yardstick().spanNanos())
                                        .orElse(Double.NaN)));
    }

    /** For example, "2.0× of 10". It adds the limit's span, rule or scope where these differ from the peak's beside it. */
    private static Message againstLimit(Summary lane, Summary.RulePeak fullest) {
        Message multiple = Unit.MULTIPLE.describe(
                lane.range(end -> rulePeak(end, fullest.rule()).overshoot()));
        long spanNanos = fullest.yardstick().spanNanos();
        Message text = spanNanos == lane.spanNanos()
                ? Message.of("report.tables.ofLimit", multiple, fullest.limit())
                : Message.of("report.tables.ofLimitInSpan", multiple, fullest.limit(), Durations.label(spanNanos));
        if (lane.rules().size() > 1) {
            return Message.of(
                    "report.tables.ofRule",
                    text,
                    lane.rules().get(fullest.rule()).name());
        }
        return isAlwaysGlobal(lane.policy().rules().get(0)) ? Message.of("report.tables.forAll", text) : text;
    }

    static boolean isAlwaysGlobal(Rule rule) {
        return rule.stages().stream().allMatch(Rule::global);
    }

    /** The rule's key, or each of its keys in turn if a change replaces it. */
    private static String keys(Rule rule) {
        return rule.stages().stream()
                .map(stage -> stage.settings().text(Rule.KEY))
                .distinct()
                .collect(Collectors.joining(" → "));
    }

    private static Summary.RulePeak rulePeak(Summary lane, int rule) {
        return lane.rules().get(rule).peak().orElseThrow();
    }

    private static Table fates(List<Summary> lanes) {
        Table.Builder<Summary> table = Table.of(lanes)
                .text(Message.of("report.columns.policy"), Summary::name)
                .range(
                        Message.of("report.columns.requests"),
                        Unit.COUNT,
                        whole(lane -> lane.fate().requests()))
                .range(Message.of("report.columns.attemptsEach"), Unit.NUMBER, range(Metric.AMPLIFICATION))
                .range(
                        Message.of("report.columns.served"),
                        Unit.COUNT,
                        whole(lane -> lane.fate().served()))
                .range(
                        Message.of("report.columns.refused"),
                        Unit.COUNT,
                        whole(lane -> lane.fate().refused()))
                .range(
                        Message.of("report.columns.overloaded"),
                        Unit.COUNT,
                        whole(lane -> lane.fate().overloaded()))
                .range(
                        Message.of("report.columns.timedOut"),
                        Unit.COUNT,
                        whole(lane -> lane.fate().timedOut()))
                .range(Message.of("report.columns.goodput"), Unit.PER_SECOND, range(Metric.GOODPUT));
        if (lanes.stream().anyMatch(lane -> lane.latency().isPresent())) {
            table.range(
                            Message.of("report.columns.latencyP50"),
                            Unit.NANOS,
                            whole(lane -> lane.latency().orElseThrow().p50Nanos()))
                    .range(Message.of("report.columns.p99"), Unit.NANOS, range(Metric.LATENCY_P99));
        }
        return table.build();
    }

    private static <T> Table.Builder<Row<T>> perLane(List<Summary> lanes, Function<Summary, Stream<T>> items) {
        return Table.of(lanes.stream()
                        .flatMap(lane -> items.apply(lane).map(item -> new Row<>(lane, item)))
                        .toList())
                .text(Message.of("report.columns.policy"), row -> row.lane().name());
    }

    /** A policy's only rule is left out if its row would only repeat the table of outcomes. */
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
                .text(
                        Message.of("report.columns.rule"),
                        rule.andThen(
                                each -> each.dryRun() ? Message.of("report.tables.dryRun", each.name()) : each.name()))
                .text(
                        Message.of("report.columns.key"),
                        row -> keys(row.lane().policy().rules().get(row.item())))
                .text(
                        Message.of("report.columns.counts"),
                        peak.andThen(each -> each.map(own -> Message.of(
                                own.yardstick().countsCost() && !unitCosts
                                        ? "report.tables.cost"
                                        : "report.columns.requests"))))
                .range(Message.of("report.columns.matched"), Unit.COUNT, range.apply(each -> (double) each.matched()))
                .range(Message.of("report.columns.hadNoRoom"), Unit.COUNT, range.apply(each -> (double) each.refused()))
                .range(
                        Message.of("report.columns.peak"),
                        Unit.COUNT,
                        range.apply(each ->
                                each.peak().map(own -> (double) own.peak()).orElse(Double.NaN)))
                .number(
                        Message.of("report.columns.limit"),
                        Unit.COUNT,
                        row -> peak.apply(row).map(own -> (double) own.limit()).orElse(Double.NaN))
                .number(
                        Message.of("report.columns.span"),
                        Unit.NANOS,
                        row -> peak.apply(row)
                                .map(own -> (double) own.yardstick().spanNanos())
                                .orElse(Double.NaN))
                .range(
                        Message.of("report.columns.againstLimit"),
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
        Function<ToDoubleFunction<Summary.Fate>, Function<Row<Message>, double[]>> range = figure -> row -> row.lane()
                .range(end -> figure.applyAsDouble(end.fatesByGroup().getOrDefault(row.item(), Summary.Fate.NONE)));
        return perLane(lanes, lane -> lane.fatesByGroup().keySet().stream())
                .text(Message.of("report.columns.group"), Row::item)
                .range(Message.of("report.columns.requests"), Unit.COUNT, range.apply(fate -> (double) fate.requests()))
                .range(Message.of("report.columns.served"), Unit.COUNT, range.apply(fate -> (double) fate.served()))
                .range(Message.of("report.columns.lost"), Unit.SHARE, range.apply(Summary.Fate::lostShare))
                .build();
    }

    private static Table alerts(List<Summary> lanes) {
        return perLane(lanes, lane -> lane.alerts().stream().limit(MOST_ALERTS))
                .text(
                        Message.of("report.columns.alert"),
                        row -> row.lane().alerts().size() > MOST_ALERTS
                                ? Message.of(
                                        "report.tables.firstAlerts",
                                        row.item().description(),
                                        MOST_ALERTS,
                                        row.lane().alerts().size())
                                : row.item().description())
                .phrase(
                        Message.of("report.columns.from"),
                        row -> Durations.label(row.item().fromNanos()),
                        sheet -> sheet.number(Message.of("report.columns.from"), Unit.NANOS, row ->
                                (double) row.item().fromNanos()))
                .phrase(
                        Message.of("report.columns.until"),
                        row -> Durations.label(row.item().untilNanos()),
                        sheet -> sheet.number(Message.of("report.columns.until"), Unit.NANOS, row ->
                                (double) row.item().untilNanos()))
                .build();
    }

    public static Table comparison(List<Comparison> rows, long spanNanos) {
        Function<Function<Summary, double[]>, Function<Comparison, double[]>> ofSummary =
                figure -> figure.compose(Comparison::summary);
        boolean oneSpan = rows.stream()
                .flatMap(row -> row.summary().fullestRule().stream())
                .allMatch(rule -> rule.yardstick().spanNanos() == spanNanos);
        Table.Builder<Comparison> table = Table.of(rows)
                .text(Message.of("report.columns.policy"), row -> row.summary().name())
                .range(Message.of("report.columns.accuracy"), Unit.SHARE, row -> row.range(Comparison::accuracy))
                .range(
                        oneSpan
                                ? Message.of("report.columns.burstIn", Durations.label(spanNanos))
                                : Message.of("report.columns.burst"),
                        Unit.COUNT,
                        ofSummary.apply(whole(lane ->
                                lane.fullestRule().map(Summary.RulePeak::peak).orElse(lane.peak()))));
        return againstLimit(table, Comparison::summary)
                .range(
                        Message.of("report.columns.servedAgainstExactLog"),
                        Unit.SHARE,
                        row -> row.range(Comparison::servedAgainstExact))
                .range(Message.of("report.columns.smoothness"), Unit.SHARE, row -> row.range(Comparison::smoothness))
                .range(Message.of("report.columns.addedWaitP99"), Unit.NANOS, ofSummary.apply(range(Metric.WAIT_P99)))
                .range(
                        Message.of("report.columns.memoryPerKey"),
                        Unit.BYTES,
                        ofSummary.apply(range(Metric.STATE_PER_KEY)))
                .range(
                        Message.of("report.columns.inAll"),
                        Unit.BYTES,
                        ofSummary.apply(whole(lane -> lane.state().totalBytes())))
                .build();
    }
}
