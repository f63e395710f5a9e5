package dev.ratelab.log;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ratelab.io.Json;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
import dev.ratelab.report.Table;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.replay.LogColumn;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A log's facts for a terminal or a script. */
public final class LogFactsText {
    private LogFactsText() {}

    public static String plain(LogFacts facts) {
        List<List<String>> rows = List.of(
                List.of("requests", Numbers.grouped(facts.requests())),
                List.of(
                        "clients",
                        Numbers.grouped(facts.clients()) + (facts.key().isEmpty() ? "" : " by " + facts.key())),
                List.of("skipped", Words.count(facts.skipped(), "line")),
                List.of("time", facts.range() + (facts.endTimes() ? ", each request's end less its duration" : "")),
                List.of(
                        "columns",
                        facts.mapping().stream().map(LogColumn::toString).collect(Collectors.joining(", "))),
                List.of("keys", String.join(", ", facts.keys())));
        String skipped = facts.firstSkipped().stream()
                .filter(line -> !line.text().isEmpty())
                .map(line -> "Skipped: " + line.describe() + "\n")
                .collect(Collectors.joining());
        return Stream.concat(
                        Stream.of(
                                new Table(List.of("format", facts.formatTitle().text()), rows, 2)),
                        facts.tables().stream())
                .map(Table::plain)
                .collect(Collectors.joining("\n", "", skipped.isEmpty() ? "" : "\n" + skipped));
    }

    /** The text of a line that was skipped may hold a key, so it is given only if keys are shown. */
    public static String json(LogFacts facts, boolean showsKeys) {
        ObjectNode root = Json.object()
                .put("format", facts.format())
                .put("requests", facts.requests())
                .put("clients", facts.clients())
                .put("skipped", facts.skipped())
                .put("first", facts.first().toString())
                .put("last", facts.last().toString())
                .put("realTimes", facts.realTimes())
                .put("wholeSeconds", facts.wholeSeconds())
                .put("key", facts.key());
        facts.keys().forEach(root.putArray("keys")::add);
        ObjectNode columns = root.putObject("columns");
        facts.mapping().forEach(column -> columns.put(column.role().word(), column.name()));
        fill(root.putArray("topClients"), "client", facts.topClients());
        fill(root.putArray("topPaths"), "path", facts.topPaths());
        fill(root.putArray("statuses"), "status", facts.statuses());
        ArrayNode skipped = root.putArray("firstSkipped");
        facts.firstSkipped()
                .forEach(line -> skipped.addObject()
                        .put("place", line.place())
                        .put("reason", line.reason())
                        .put("text", showsKeys ? line.text() : ""));
        facts.notes().stream().map(Message::english).forEach(root.putArray("notes")::add);
        return Json.write(root);
    }

    private static void fill(ArrayNode array, String noun, List<LogFacts.Count> counts) {
        counts.forEach(count -> array.addObject().put(noun, count.name()).put("requests", count.requests()));
    }
}
