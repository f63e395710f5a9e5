package dev.ratelab.format;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import de.siegmar.fastcsv.writer.CsvWriter;
import dev.ratelab.analysis.PolicyDiff;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Words;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Predicate;

/** A policy diff in words, tables and files. The terminal, the window and the report all use these. */
public final class DiffText {
    private DiffText() {}

    /** Two sentences: who is newly refused, and who is newly admitted. */
    public static List<String> verdict(PolicyDiff diff) {
        PolicyDiff.Row total = diff.total();
        long hurt = count(diff, PolicyDiff.Row::newlyHurt);
        long clear = count(diff, PolicyDiff.Row::newlyClear);
        return List.of(
                sentence("Newly refused", total.newlyRefused(), count(diff, row -> row.newlyRefused() > 0), diff)
                        + (hurt == 0 ? "" : " " + Words.count(hurt, "client") + " had never been refused."),
                sentence("Newly admitted", total.newlyAdmitted(), count(diff, row -> row.newlyAdmitted() > 0), diff)
                        + (clear == 0
                                ? ""
                                : " " + Words.count(clear, "client") + " would no longer be refused at all."));
    }

    private static String sentence(String lead, long requests, long clients, PolicyDiff diff) {
        return lead + ": "
                + (requests == 0
                        ? "none."
                        : Words.count(requests, "request") + " ("
                                + Numbers.percent((double) requests
                                        / (double) diff.total().requests()) + ") of "
                                + Words.count(clients, "client") + ".");
    }

    private static long count(PolicyDiff diff, Predicate<PolicyDiff.Row> test) {
        return diff.clients().stream().filter(test).count();
    }

    public static String title(PolicyDiff diff) {
        return "From " + Words.quote(diff.before().name()) + " to "
                + Words.quote(diff.after().name());
    }

    /** What the diff does not cover. */
    public static List<String> notes(PolicyDiff diff) {
        return diff.traffic().crowds().isEmpty()
                ? List.of()
                : List.of("closed-loop users are left out, because they send different requests under each policy");
    }

    public static Table rows(String noun, List<PolicyDiff.Row> rows, int most) {
        return Table.of(rows.subList(0, Math.min(most, rows.size())))
                .text(noun, PolicyDiff.Row::name)
                .count("requests", PolicyDiff.Row::requests)
                .count("refused before", PolicyDiff.Row::refusedBefore)
                .count("refused after", PolicyDiff.Row::refusedAfter)
                .count("newly refused", PolicyDiff.Row::newlyRefused)
                .count("newly admitted", PolicyDiff.Row::newlyAdmitted)
                .build();
    }

    public static String word(PolicyDiff.Change change) {
        return change.newlyRefused() ? "newly refused" : "newly admitted";
    }

    /** A row for every request that changes. */
    public static void saveChanges(Path file, PolicyDiff diff, Progress progress) {
        Instant start = Instant.EPOCH.plusNanos(diff.traffic().startEpochNanos());
        Disk.save(file, out -> {
            CsvWriter csv = Csv.writer(new OutputStreamWriter(out, StandardCharsets.UTF_8));
            csv.writeRecord("id", "time", "time_ms", "client", "method", "path", "change");
            diff.changes(
                    OptionalInt.empty(),
                    change -> {
                        csv.writeRecord(
                                Integer.toString(change.id()),
                                start.plusNanos(change.timeNanos()).toString(),
                                Durations.millis(change.timeNanos()),
                                Csv.text(change.client()),
                                Csv.text(change.call().method()),
                                Csv.text(change.call().path()),
                                word(change));
                        return true;
                    },
                    progress);
            csv.flush();
        });
    }

    public static String json(PolicyDiff diff, int most) {
        ObjectNode root = Json.object()
                .put("from", diff.before().name())
                .put("to", diff.after().name());
        fill(root, diff.total())
                .put("clientsChanged", diff.clients().size())
                .put("clientsNewlyRefused", count(diff, PolicyDiff.Row::newlyHurt))
                .put("clientsNewlyAdmitted", count(diff, PolicyDiff.Row::newlyClear));
        ArrayNode clients = root.putArray("clients");
        diff.clients().stream()
                .limit(most)
                .forEach(row -> fill(clients.addObject().put("client", row.name()), row));
        ArrayNode paths = root.putArray("paths");
        diff.paths().stream().limit(most).forEach(row -> fill(paths.addObject().put("path", row.name()), row));
        return Json.write(root);
    }

    private static ObjectNode fill(ObjectNode node, PolicyDiff.Row row) {
        return node.put("requests", row.requests())
                .put("refusedBefore", row.refusedBefore())
                .put("refusedAfter", row.refusedAfter())
                .put("newlyRefused", row.newlyRefused())
                .put("newlyAdmitted", row.newlyAdmitted());
    }
}
