package dev.ratelab.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import de.siegmar.fastcsv.writer.CsvWriter;
import dev.ratelab.analysis.compare.PolicyDiff;
import dev.ratelab.io.Csv;
import dev.ratelab.io.Disk;
import dev.ratelab.io.Json;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Words;
import dev.ratelab.text.Counted;
import dev.ratelab.text.Message;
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
    private static final Message NEWLY_REFUSED = Message.of("report.columns.newlyRefused");
    private static final Message NEWLY_ADMITTED = Message.of("report.columns.newlyAdmitted");

    private DiffText() {}

    /** Two sentences: who is newly refused, and who is newly admitted. */
    public static List<String> verdict(PolicyDiff diff) {
        Message refused = Message.sentences(List.of(
                changed("report.diff.refused", diff, PolicyDiff.Row::newlyRefused)
                        .orElse(Message.of("report.diff.noneRefused")),
                countClients(diff, PolicyDiff.Row::newlyHurt)
                        .map(who -> Message.of("report.diff.neverRefusedBefore", who))
                        .orElse(Message.NONE)));
        Message admitted = Message.sentences(List.of(
                changed("report.diff.admitted", diff, PolicyDiff.Row::newlyAdmitted)
                        .orElse(Message.of("report.diff.noneAdmitted")),
                countClients(diff, PolicyDiff.Row::newlyClear)
                        .map(who -> Message.of("report.diff.neverRefusedAfter", who))
                        .orElse(Message.NONE)));
        return List.of(refused.text(), admitted.text());
    }

    /** The sentence with this key, given the requests that changed, their share and their clients. Empty if none did. */
    private static Optional<Message> changed(String key, PolicyDiff diff, ToLongFunction<PolicyDiff.Row> changed) {
        ToDoubleFunction<PolicyDiff> requests = end -> (double) changed.applyAsLong(end.total());
        return countClients(diff, row -> changed.applyAsLong(row) > 0)
                .map(who -> Message.of(
                        key,
                        counted(diff.range(requests), Counted.REQUESTS, "report.diff.rangeOfRequests"),
                        NumberStyle.SHARE.describe(diff.range(end -> requests.applyAsDouble(end)
                                / (double) end.total().requests())),
                        who));
    }

    /** "3 clients" or "3 to 7 clients"; empty if there are none. */
    private static Optional<Message> countClients(PolicyDiff diff, Predicate<PolicyDiff.Row> test) {
        return Optional.of(diff.range(end -> (double) count(end, test)))
                .filter(counts -> Arrays.stream(counts).sum() > 0)
                .map(counts -> counted(counts, Counted.CLIENTS, "report.diff.rangeOfClients"));
    }

    private static Message counted(double[] counts, Counted things, String rangeKey) {
        return counts[0] == counts[counts.length - 1]
                ? things.of((long) counts[0])
                : Message.of(rangeKey, NumberStyle.COUNT.describe(counts));
    }

    private static long count(PolicyDiff diff, Predicate<PolicyDiff.Row> test) {
        return diff.clients().stream().filter(test).count();
    }

    public static String title(PolicyDiff diff) {
        return Message.of(
                        "report.diff.title",
                        Words.quote(diff.before().name()),
                        Words.quote(diff.after().name()))
                .text();
    }

    /** What the diff does not cover. */
    public static List<Message> caveats(PolicyDiff diff) {
        List<Message> notes = new ArrayList<>();
        if (!diff.traffic().closedLoopSources().isEmpty()) {
            notes.add(Message.of("report.diff.closedLoop"));
        }
        if (diff.atOnce().isPresent()) {
            notes.add(Message.of("report.diff.wholeSeconds"));
        }
        return notes;
    }

    public static Table clients(PolicyDiff diff, int most) {
        return table(Message.of("report.columns.client"), diff.clients(), most);
    }

    public static Table paths(PolicyDiff diff, int most) {
        return table(Message.of("report.columns.path"), diff.paths(), most);
    }

    private static Table table(Message noun, List<PolicyDiff.Row> rows, int most) {
        return Table.of(rows.subList(0, Math.min(most, rows.size())))
                .text(noun, PolicyDiff.Row::name)
                .count(Message.of("report.columns.requests"), PolicyDiff.Row::requests)
                .count(Message.of("report.columns.refusedBefore"), PolicyDiff.Row::refusedBefore)
                .count(Message.of("report.columns.refusedAfter"), PolicyDiff.Row::refusedAfter)
                .count(NEWLY_REFUSED, PolicyDiff.Row::newlyRefused)
                .count(NEWLY_ADMITTED, PolicyDiff.Row::newlyAdmitted)
                .build();
    }

    /** A row for every request that changes. */
    public static void saveChanges(Path file, PolicyDiff diff, Progress progress) {
        Instant start = Instant.EPOCH.plusNanos(diff.traffic().startEpochNanos());
        String refused = NEWLY_REFUSED.english();
        String admitted = NEWLY_ADMITTED.english();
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
                                change.newlyRefused() ? refused : admitted);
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
