package dev.ratelab.cli;

import dev.ratelab.log.LogFacts;
import dev.ratelab.log.LogFactsText;
import dev.ratelab.log.Logs;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "inspect",
        description = "Says what a log holds: its format, count, time range, top clients and paths.",
        footer = {
            "%nExamples:",
            "  ratelab inspect /var/log/nginx/access.log*",
            "  ratelab inspect access.log --key forwarded --paths '/api/*' --json",
            "  ssh web1 cat /var/log/nginx/access.log | ratelab inspect -"
        })
final class InspectCommand implements Runnable {
    @Parameters(
            arity = "1..*",
            paramLabel = "LOG",
            description = "The log's files, plain or gzipped, or - for standard input.")
    private List<Path> files;

    @Mixin
    private Terminal terminal;

    @Mixin
    private LogFlags flags;

    @Option(names = "--json", description = "Prints the facts as JSON.")
    private boolean json;

    @Override
    public void run() {
        Logs logs = flags.reader();
        LogFacts facts = logs.inspect(flags.source(files), terminal.progress(0), share -> {});
        terminal.print(json ? LogFactsText.json(facts, logs.showsKeys()) : LogFactsText.plain(facts));
        facts.notes().forEach(note -> terminal.note(note.text()));
    }
}
