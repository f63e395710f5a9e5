package dev.ratelab.format;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import de.siegmar.fastcsv.writer.CsvWriter;
import dev.ratelab.analysis.worst.Exposure;
import dev.ratelab.analysis.worst.Finding;
import dev.ratelab.analysis.worst.Witness;
import dev.ratelab.model.Call;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;

/** Worst cases as a table and as JSON, and a witness as a native log. */
public final class WorstCaseReport {
    private static final String NONE = "–";

    private WorstCaseReport() {}

    public static Table table(List<Exposure> exposures) {
        return Table.of(exposures)
                .text("policy", Exposure::name)
                .figure(
                        "worst case",
                        each -> each.finding().bounded()
                                ? Numbers.grouped(each.finding().admitted())
                                : "no bound")
                .figure("limit", each -> each.limit().map(Numbers::grouped).orElse(NONE))
                .figure("× limit", each -> each.overshoot().map(Numbers::times).orElse(NONE))
                .figure(
                        "present traffic",
                        each -> each.present().map(Numbers::grouped).orElse(NONE))
                .figure("twice the limit", each -> each.twiceNanos().isEmpty() ? NONE : each.describeTwice())
                .figure("certainty", each -> each.finding().certainty().words())
                .build();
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
            node.put("certainty", finding.certainty().words())
                    .put("exact", finding.certainty() == Finding.Certainty.EXACT);
            exposure.limit().ifPresent(limit -> node.put("limit", limit));
            exposure.present().ifPresent(present -> node.put("present", present));
            exposure.twiceNanos()
                    .ifPresent(nanos -> node.putObject("twiceTheLimit")
                            .put("cost", exposure.twice())
                            .put("withinMs", Json.millis(nanos)));
            exposure.atAnyCost().ifPresent(cost -> node.put("admittedAtAnyCost", cost));
            exposure.notes().forEach(node.putArray("notes")::add);
        }
        return Json.write(root);
    }

    /** Names are written as they are, because the log must match the same rules when it is read back. */
    public static void saveWitness(Witness witness, Path file) {
        Call call = witness.sender().call();
        String status = Integer.toString(call.status());
        Disk.save(file, out -> {
            CsvWriter csv = Csv.writer(new OutputStreamWriter(out, StandardCharsets.UTF_8));
            csv.writeRecord("offset_ms", "client", "cost", "method", "path", "tier", "status", "duration_ms", "ip");
            for (int row = 0; row < witness.size(); row++) {
                csv.writeRecord(
                        Durations.millis(witness.timeNanos(row)),
                        witness.client(row),
                        Integer.toString(witness.cost(row)),
                        call.method(),
                        call.path(),
                        witness.sender().tier(),
                        status,
                        "0",
                        witness.address(row));
            }
            csv.flush();
        });
    }
}
