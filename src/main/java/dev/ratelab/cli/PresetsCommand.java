package dev.ratelab.cli;

import dev.ratelab.report.Table;
import dev.ratelab.scenario.Presets;
import dev.ratelab.scenario.ScenarioFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "presets")
final class PresetsCommand extends Subcommand {
    @Parameters(arity = "0..1", paramLabel = "NAME")
    private @Nullable String name;

    @Override
    void run() {
        Table list = Table.of(Presets.ids())
                .text("cli.commands.presetColumn", id -> id)
                .text("cli.commands.titleColumn", id -> Presets.load(id).name());
        print(name == null ? list.plain() : ScenarioFile.write(Presets.load(name)));
    }
}
