package dev.ratelab.cli;

import dev.ratelab.importing.ImportResult;
import dev.ratelab.product.Imports;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.text.Message;
import java.nio.file.Path;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "import")
final class ImportCommand extends Subcommand {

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
    void run() {
        ImportResult imported = Imports.read(file);
        imported.notes().forEach(note -> note(Message.of("text.general.placed", file.toString(), note)));
        if (into != null) {
            ScenarioFile existing = ScenarioFile.open(into);
            print(ScenarioFile.write(imported.addTo(existing), existing.comments()));
        } else {
            if (imported.policies().isEmpty()) {
                note(Message.of("cli.commands.importedTraffic"));
            }
            print(ScenarioFile.write(imported.scenario()));
        }
    }
}
