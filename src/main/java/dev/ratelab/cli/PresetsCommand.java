package dev.ratelab.cli;

import dev.ratelab.cli.option.Terminal;
import dev.ratelab.report.Table;
import dev.ratelab.scenario.Presets;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.text.Message;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "presets")
final class PresetsCommand implements Runnable {
    @Mixin
    private Terminal terminal;

    @Parameters(arity = "0..1", paramLabel = "NAME")
    private @Nullable String name;

    @Override
    public void run() {
        terminal.print(
                name != null
                        ? ScenarioFile.write(Presets.load(name))
                        : Table.of(Presets.ids())
                                .text(Message.of("cli.commands.presetColumn"), id -> id)
                                .text(
                                        Message.of("cli.commands.titleColumn"),
                                        id -> Presets.load(id).name())
                                .build()
                                .plain());
    }
}
