package dev.ratelab.cli;

import dev.ratelab.cli.option.Terminal;
import dev.ratelab.scenario.Reference;
import dev.ratelab.scenario.Schema;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "schema")
final class SchemaCommand implements Runnable {
    @Mixin
    private Terminal terminal;

    @Option(names = "--markdown")
    private boolean markdown;

    @Override
    public void run() {
        terminal.print(markdown ? Reference.write() : Schema.write());
    }
}
