package dev.ratelab.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ratelab.analysis.worst.Finding;
import dev.ratelab.analysis.worst.LimitComparison;
import dev.ratelab.analysis.worst.PolicyWorstCase;
import dev.ratelab.analysis.worst.Witness;
import dev.ratelab.analysis.worst.WorstCases;
import dev.ratelab.io.Csv;
import dev.ratelab.io.Json;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Operation;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.replay.LogRows;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** Worst cases as a table and as JSON, and a witness as a native log. */
public final class WorstCaseReport {

    private WorstCaseReport() {}

    public static Message title(WorstCases cases) {
        String key = cases.maxCost() == 1 ? "report.worst.title" : "report.worst.titleWithCost";
        return Message.of(key, Durations.label(cases.spanNanos()), cases.maxCost());
    }

    public static Table table(List<PolicyWorstCase> policies) {
        Function<PolicyWorstCase, Message> worst = each -> each.finding().describe();
        ToDoubleFunction<PolicyWorstCase> ratio =
                number(limit -> limit.multiple().orElse(Double.NaN));
        return Table.of(policies)
                .text("report.worst.policy", PolicyWorstCase::name)
                .phrase("report.worst.worstCase", worst, NumberStyle.COUNT, WorstCaseReport::admitted)
                .phrase("report.worst.limit", WorstCaseReport::limitCell, WorstCaseReport::limitColumns)
                .phrase("report.worst.multiple", cell(WorstCaseReport::multipleCell), NumberStyle.MULTIPLE, ratio)
                .range("report.worst.present", NumberStyle.COUNT, WorstCaseReport::present)
                .phrase("report.worst.twice", cell(LimitComparison::describeTwice), WorstCaseReport::twiceColumns)
                .figure(
                        "report.worst.certainty",
                        each -> each.finding().certainty().label());
    }

    private static Table.OfItems<PolicyWorstCase> twiceColumns(Table.OfItems<PolicyWorstCase> sheet) {
        return sheet.number("report.worst.twice", NumberStyle.COUNT, number(LimitComparison::twice))
                .number("report.worst.twiceWithin", NumberStyle.NANOS, number(limit -> orNaN(limit.twiceNanos())));
    }

    private static Table.OfItems<PolicyWorstCase> limitColumns(Table.OfItems<PolicyWorstCase> sheet) {
        return sheet.figure("report.worst.rule", cell(limit -> Optional.of(limit.ruleTitle())))
                .figure("report.worst.unit", cell(limit -> Optional.of(unit(limit))))
                .number("report.worst.limitSpan", NumberStyle.NANOS, number(LimitComparison::spanNanos))
                .number("report.worst.limit", NumberStyle.COUNT, number(LimitComparison::limit))
                .number("report.worst.held", NumberStyle.COUNT, number(limit -> orNaN(limit.worst())));
    }

    private static Function<PolicyWorstCase, Optional<?>> cell(Function<LimitComparison, Optional<?>> value) {
        return policy -> policy.limit().flatMap(value);
    }

    private static double admitted(PolicyWorstCase policy) {
        return policy.finding().bounded() ? (double) policy.finding().admitted() : Double.NaN;
    }

    private static double[] present(PolicyWorstCase policy) {
        double[] peaks = policy.present().stream().mapToDouble(peak -> peak).toArray();
        return peaks.length == 0 ? new double[] {Double.NaN} : peaks;
    }

    /** The word that JSON and CSV have for what the limit counts. */
    private static String unit(LimitComparison limit) {
        return limit.countsCost() ? "cost" : "requests";
    }

    private static Optional<Message> limitCell(PolicyWorstCase policy) {
        boolean alone = policy.policy().rules().size() == 1;
        return policy.limit()
                .map(limit -> alone ? limit.describeLimit() : detailed(limit.describeLimit(), limit.ruleTitle()));
    }

    /** Adds the figure that was divided, unless that is the one in the worst case's own column. */
    private static Optional<Message> multipleCell(LimitComparison limit) {
        OptionalLong worst = limit.worst();
        return limit.describeMultiple().map(text -> limit.direct() ? text : detailed(text, worst.orElseThrow()));
    }

    private static Message detailed(Object text, Object detail) {
        return Message.of("report.worst.withDetail", text, detail);
    }

    private static ToDoubleFunction<PolicyWorstCase> number(ToDoubleFunction<LimitComparison> value) {
        return policy -> policy.limit().map(value::applyAsDouble).orElse(Double.NaN);
    }

    private static double orNaN(OptionalLong value) {
        return value.isPresent() ? (double) value.getAsLong() : Double.NaN;
    }

    public static String json(WorstCases cases) {
        ObjectNode root = Json.object().put("span", Durations.format(cases.spanNanos()));
        ArrayNode policies = root.put("maxCost", cases.maxCost()).putArray("policies");
        for (PolicyWorstCase policy : cases.policies()) {
            Finding finding = policy.finding();
            ObjectNode node = policies.addObject().put("name", policy.name());
            node.put("admitted", finding.bounded() ? Long.valueOf(finding.admitted()) : null);
            node.put("certainty", finding.certainty().label().english()).put("exact", finding.exact());
            policy.limit().ifPresent(limit -> putLimit(limit, node));
            policy.present().stream().limit(1).forEach(peak -> node.put("present", peak));
            policy.present().stream().skip(1).forEach(peak -> node.put("presentAtOnce", peak));
            policy.atAnyCost().ifPresent(cost -> node.put("admittedAtAnyCost", cost));
            policy.notes().stream().map(Message::english).forEach(node.putArray("notes")::add);
        }
        return Json.write(root);
    }

    /** The plain {@code limit} is given only where {@code admitted} may be divided by it. */
    private static void putLimit(LimitComparison limit, ObjectNode policy) {
        if (limit.direct()) {
            policy.put("limit", limit.limit());
        }
        ObjectNode node = policy.putObject("againstLimit")
                .put("rule", limit.ruleTitle())
                .put("counts", unit(limit))
                .put("span", Durations.format(limit.spanNanos()))
                .put("limit", limit.limit());
        limit.worst().ifPresent(worst -> node.put("admitted", worst));
        limit.multiple().ifPresent(multiple -> node.put("multiple", Json.rounded(multiple, 6)));
        limit.twiceNanos()
                .ifPresent(nanos -> policy.putObject("twiceTheLimit")
                        .put(limit.inRequests() ? "requests" : "cost", limit.twice())
                        .put("withinMs", Json.millis(nanos)));
    }

    /** Names are not escaped for a spreadsheet, because the log must match the same rules when it is read back. */
    public static void saveWitness(Witness witness, Path file) {

        Csv.save(file, csv -> {
            csv.writeRecord("offset_ms", "client", "cost", "method", "path", "tier", "status", "duration_ms", "ip");
            LogRows rows = witness.rows();
            for (int row = 0; row < witness.size(); row++) {
                LogRows.Caller caller = rows.callers().get(rows.caller()[row]);
                Operation operation = rows.operations().get(rows.operation()[row]);
                csv.writeRecord(
                        Durations.millis(rows.timeNanos()[row]),
                        caller.client(),
                        Integer.toString(rows.costOf(row)),
                        operation.method(),
                        operation.path(),
                        caller.tier(),
                        Integer.toString(operation.status()),
                        Durations.millis(rows.durationNanosOf(row)),
                        caller.address());
            }
        });
    }
}
