package dev.ratelab.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import de.siegmar.fastcsv.writer.CsvWriter;
import dev.ratelab.analysis.PolicyDiff;
import dev.ratelab.io.Csv;
import dev.ratelab.io.Disk;
import dev.ratelab.io.Json;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Words;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** A policy diff in words, tables and files. The terminal, the window and the report all use these. */
public final class DiffText {
    private DiffText() {}

    /** Two sentences: who is newly refused, and who is newly admitted. */
    public static List<String> verdict(PolicyDiff diff) {
        return List.of(
                sentence("Newly refused", diff, PolicyDiff.Row::newlyRefused)
                        + clients(diff, PolicyDiff.Row::newlyHurt)
                                .map(who -> " " + who + " had never been refused.")
                                .orElse(""),
                sentence("Newly admitted", diff, PolicyDiff.Row::newlyAdmitted)
                        + clients(diff, PolicyDiff.Row::newlyClear)
                                .map(who -> " " + who + " would no longer be refused at all.")
                                .orElse(""));
    }

    private static String sentence(String lead, PolicyDiff diff, ToLongFunction<PolicyDiff.Row> changed) {
        ToDoubleFunction<PolicyDiff> requests = end -> (double) changed.applyAsLong(end.total());
        return lead + ": "
                + clients(diff, row -> changed.applyAsLong(row) > 0)
                        .map(who -> counted(diff.range(requests), "request") + " ("
                                + Unit.SHARE.write(diff.range(end -> requests.applyAsDouble(end)
                                        / (double) end.total().requests()))
                                + ") of " + who + ".")
                        .orElse("none.");
    }

    /** "3 clients" or "3 to 7 clients"; empty if there are none. */
    private static Optional<String> clients(PolicyDiff diff, Predicate<PolicyDiff.Row> test) {
        return Optional.of(diff.range(end -> (double) count(end, test)))
                .filter(counts -> Arrays.stream(counts).sum() > 0)
                .map(counts -> counted(counts, "client"));
    }

    private static String counted(double[] counts, String noun) {
        String number = Unit.COUNT.write(counts);
        return number + " " + noun + (number.equals("1") ? "" : "s");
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
        List<String> notes = new ArrayList<>();
        if (!diff.traffic().crowds().isEmpty()) {
            notes.add("closed-loop users are left out, because they send different requests under each policy");
        }
        if (diff.atOnce().isPresent()) {
            notes.add(
                    "the rows have each second's requests spread; wholeSeconds at-once lists the other end of the range");
        }
        return notes;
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
        ObjectNode root = tree(diff, most);
        diff.atOnce().ifPresent(other -> root.set("atOnce", tree(other, most)));
        return Json.write(root);
    }

    private static ObjectNode tree(PolicyDiff diff, int most) {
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
        return root;
    }

    private static ObjectNode fill(ObjectNode node, PolicyDiff.Row row) {
        return node.put("requests", row.requests())
                .put("refusedBefore", row.refusedBefore())
                .put("refusedAfter", row.refusedAfter())
                .put("newlyRefused", row.newlyRefused())
                .put("newlyAdmitted", row.newlyAdmitted());
    }
}
