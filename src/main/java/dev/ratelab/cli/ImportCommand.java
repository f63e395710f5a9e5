package dev.ratelab.cli;

import dev.ratelab.cli.option.Terminal;
import dev.ratelab.importing.ImportResult;
import dev.ratelab.product.Imports;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.text.Message;
import java.nio.file.Path;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "import")
final class ImportCommand implements Runnable {
    @Mixin
    private Terminal terminal;

    /** The names of the formats, which the help lists. */
    static final class Formats implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Imports.formats().stream().map(Message::text).iterator();
        }
    }

    @Parameters(paramLabel = "CONFIG", completionCandidates = Formats.class)
    private Path file;

    @Option(names = "--into", paramLabel = "SCENARIO")
    private @Nullable Path into;

    @Override
    public void run() {
        ImportResult imported = Imports.read(file);
        imported.notes().forEach(note -> terminal.note(Message.of("text.general.placed", file.toString(), note)));
        if (into == null && imported.policies().isEmpty()) {
            terminal.note(Message.of("cli.commands.importedTraffic"));
        }
        if (into == null) {
            terminal.print(ScenarioFile.write(imported.scenario()));
        } else {
            ScenarioFile existing = ScenarioFile.open(into);
            terminal.print(ScenarioFile.write(imported.addTo(existing), existing.comments()));
        }
    }
}
