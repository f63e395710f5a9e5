package dev.ratelab.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import de.siegmar.fastcsv.writer.CsvWriter;
import dev.ratelab.analysis.worst.Exposure;
import dev.ratelab.analysis.worst.Finding;
import dev.ratelab.analysis.worst.LimitComparison;
import dev.ratelab.analysis.worst.Witness;
import dev.ratelab.io.Csv;
import dev.ratelab.io.Disk;
import dev.ratelab.io.Json;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Operation;
import dev.ratelab.traffic.replay.LogRows;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** Worst cases as a table and as JSON, and a witness as a native log. */
public final class WorstCaseReport {

    private WorstCaseReport() {}

    public static Table table(List<Exposure> exposures) {
        return Table.of(exposures)
                .text("policy", Exposure::name)
                .phrase(
                        "worst case",
                        each -> each.finding().describe(),
                        sheet -> sheet.number(
                                "worst case",
                                Unit.COUNT,
                                each -> each.finding().bounded()
                                        ? (double) each.finding().admitted()
                                        : Double.NaN))
                .phrase(
                        "limit",
                        WorstCaseReport::limitCell,
                        sheet -> sheet.figure("rule", cell(limit -> Optional.of(limit.ruleTitle())))
                                .figure("limit counts", cell(limit -> Optional.of(limit.unit())))
                                .number("limit's span", Unit.NANOS, number(LimitComparison::spanNanos))
                                .number("limit", Unit.COUNT, number(LimitComparison::limit))
                                .number("held against the limit", Unit.COUNT, number(limit -> orNaN(limit.worst()))))
                .phrase(
                        "× limit",
                        cell(WorstCaseReport::multipleCell),
                        sheet -> sheet.number(
                                "× limit",
                                Unit.MULTIPLE,
                                number(limit -> limit.multiple().orElse(Double.NaN))))
                .range(
                        "present traffic",
                        Unit.COUNT,
                        each -> each.present().isEmpty()
                                ? new double[] {Double.NaN}
                                : each.present().stream()
                                        .mapToDouble(Long::doubleValue)
                                        .toArray())
                .phrase(
                        "twice the limit",
                        cell(LimitComparison::describeTwice),
                        sheet -> sheet.number("twice the limit", Unit.COUNT, number(LimitComparison::twice))
                                .number(
                                        "twice the limit within",
                                        Unit.NANOS,
                                        number(limit -> orNaN(limit.twiceNanos()))))
                .figure("certainty", each -> each.finding().certainty().words())
                .build();
    }

    private static String limitCell(Exposure exposure) {
        boolean layered = exposure.policy().rules().size() > 1;
        return exposure.limit()
                .map(limit -> limit.describeLimit() + (layered ? " (" + limit.ruleTitle() + ")" : ""))
                .orElse(Table.NONE);
    }

    /** Names the figure that was divided, unless it is the one in the worst case's own column. */
    private static Optional<String> multipleCell(LimitComparison limit) {
        return limit.describeMultiple()
                .map(text -> limit.direct()
                        ? text
                        : text + " (" + Numbers.grouped(limit.worst().orElseThrow()) + ")");
    }

    private static Function<Exposure, String> cell(Function<LimitComparison, Optional<String>> text) {
        return exposure -> exposure.limit().flatMap(text).orElse(Table.NONE);
    }

    private static ToDoubleFunction<Exposure> number(ToDoubleFunction<LimitComparison> value) {
        return exposure -> exposure.limit().map(value::applyAsDouble).orElse(Double.NaN);
    }

    private static double orNaN(OptionalLong value) {
        return value.isPresent() ? (double) value.getAsLong() : Double.NaN;
    }

    public static String json(List<Exposure> exposures, long spanNanos, long maxCost) {
        ObjectNode root = Json.object().put("span", Durations.format(spanNanos)).put("maxCost", maxCost);
        ArrayNode policies = root.putArray("policies");
        for (Exposure exposure : exposures) {
            Finding finding = exposure.finding();
            ObjectNode node = policies.addObject().put("name", exposure.name());
            if (finding.bounded()) {
                node.put("admitted", finding.admitted());
            } else {
                node.putNull("admitted");
            }
            node.put("certainty", finding.certainty().words()).put("exact", finding.exact());
            exposure.limit().ifPresent(limit -> putLimit(limit, node));
            List<Long> present = exposure.present();
            if (!present.isEmpty()) {
                node.put("present", present.get(0));
            }
            if (present.size() > 1) {
                node.put("presentAtOnce", present.get(1));
            }
            exposure.atAnyCost().ifPresent(cost -> node.put("admittedAtAnyCost", cost));
            exposure.notes().forEach(node.putArray("notes")::add);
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
                .put("counts", limit.unit())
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

        Disk.save(file, out -> {
            CsvWriter csv = Csv.writer(new OutputStreamWriter(out, StandardCharsets.UTF_8));
            csv.writeRecord("offset_ms", "client", "cost", "method", "path", "tier", "status", "duration_ms", "ip");
            for (int row = 0; row < witness.size(); row++) {
                LogRows.Caller caller = witness.caller(row);
                Operation call = witness.operation(row);
                csv.writeRecord(
                        Durations.millis(witness.timeNanos(row)),
                        caller.client(),
                        Integer.toString(witness.cost(row)),
                        call.method(),
                        call.path(),
                        caller.tier(),
                        Integer.toString(call.status()),
                        Durations.millis(witness.durationNanos(row)),
                        caller.address());
            }
            csv.flush();
        });
    }
}
