package dev.ratelab.cli;

import dev.ratelab.importing.Imported;
import dev.ratelab.product.Imports;
import dev.ratelab.scenario.ScenarioFile;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "import",
        description = "Prints a product's config as a policy file, or a load test as a scenario.",
        footer = {
            "%nReads " + Imports.KNOWN + ". What was not understood goes to standard error, with its line.",
            "%nExample:",
            "  ratelab import /etc/nginx/nginx.conf > policy.json"
        })
final class ImportCommand implements Runnable {
    @Mixin
    private Terminal terminal;

    @Parameters(paramLabel = "CONFIG", description = "The config or load test.")
    private Path file;

    @Option(names = "--into", paramLabel = "SCENARIO", description = "Prints this scenario with the import added.")
    private @Nullable Path into;

    @Override
    public void run() {
        Imported imported = Imports.read(file);
        imported.remarks().forEach(remark -> terminal.note(file + ": " + remark));
        if (into == null && imported.policies().isEmpty()) {
            terminal.note(
                    "this is traffic, so it is printed with a token bucket to start from; --into adds it to a scenario");
        }
        terminal.print(
                into == null
                        ? ScenarioFile.write(imported.scenario())
                        : ScenarioFile.write(imported.addTo(into), ScenarioFile.comments(into)));
    }
}
