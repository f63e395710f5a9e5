package dev.ratelab.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ratelab.cli.option.Terminal;
import dev.ratelab.io.Json;
import dev.ratelab.log.LogFacts;
import dev.ratelab.log.Logs;
import dev.ratelab.log.rows.SkippedLine;
import dev.ratelab.model.Numbers;
import dev.ratelab.report.LogTables;
import dev.ratelab.report.Table;
import dev.ratelab.text.Counted;
import dev.ratelab.text.Message;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints what a log holds. */
@Command(name = "inspect")
final class InspectCommand implements Runnable {
    @Parameters(arity = "1..*", paramLabel = "LOG")
    private List<Path> files;

    @Mixin
    private Terminal terminal;

    @Mixin
    private LogFlags flags;

    @Option(names = "--json")
    private boolean json;

    @Override
    public void run() {
        Logs logs = flags.reader();
        LogFacts facts = logs.inspect(flags.source(files), terminal.progress(0), share -> {});
        terminal.print(json ? asJson(facts, logs.showsKeys()) : asTables(facts));
        facts.notes().forEach(terminal::note);
    }

    private static String asTables(LogFacts facts) {
        Object clients = facts.key().isEmpty()
                ? Numbers.grouped(facts.clients())
                : Message.of("log.facts.clientsByKey", facts.clients(), facts.key());
        List<List<Object>> rows = List.of(
                List.of(Message.of("log.facts.requests"), Numbers.grouped(facts.requests())),
                List.of(Message.of("log.facts.clients"), clients),
                List.of(Message.of("log.facts.skipped"), Counted.LINES.of(facts.skipped())),
                List.of(
                        Message.of("log.facts.time"),
                        facts.endTimes() ? Message.of("log.facts.rangeOfEnds", facts.range()) : facts.range()),
                List.of(Message.of("log.facts.columns"), Message.list(facts.mapping())),
                List.of(Message.of("log.facts.keys"), Message.list(facts.keys())));
        Table summary = new Table(List.of(Message.of("log.facts.format"), facts.formatTitle()), rows, 2);
        String skipped = facts.firstSkipped().stream()
                .filter(line -> !line.text().isEmpty())
                .map(line ->
                        Message.of("log.facts.skippedLine", line.describe()).text() + "\n")
                .collect(Collectors.joining());
        return Stream.concat(Stream.of(summary), LogTables.of(facts).stream())
                .map(Table::plain)
                .collect(Collectors.joining("\n", "", skipped.isEmpty() ? "" : "\n" + skipped));
    }

    /** The text of a skipped line may hold a key, so it is given only if keys are shown. */
    private static String asJson(LogFacts facts, boolean showsKeys) {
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
        addCounts(root.putArray("topClients"), "client", facts.topClients());
        addCounts(root.putArray("topPaths"), "path", facts.topPaths());
        addCounts(root.putArray("statuses"), "status", facts.statuses());
        ArrayNode skipped = root.putArray("firstSkipped");
        for (SkippedLine line : facts.firstSkipped()) {
            skipped.addObject()
                    .put("place", line.place().english())
                    .put("reason", line.reason().english())
                    .put("text", showsKeys ? line.text() : "");
        }
        facts.notes().stream().map(Message::english).forEach(root.putArray("notes")::add);
        return Json.write(root);
    }

    private static void addCounts(ArrayNode array, String field, List<LogFacts.Count> counts) {
        counts.forEach(count -> array.addObject().put(field, count.name()).put("requests", count.requests()));
    }
}
