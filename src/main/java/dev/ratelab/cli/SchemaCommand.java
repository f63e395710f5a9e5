package dev.ratelab.cli;

import dev.ratelab.scenario.Reference;
import dev.ratelab.scenario.Schema;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "schema", description = "Prints the JSON Schema of scenario and policy files.")
final class SchemaCommand implements Runnable {
    @Mixin
    private Terminal terminal;

    @Option(names = "--markdown", description = "Prints a reference page instead.")
    private boolean markdown;

    @Override
    public void run() {
        terminal.print(markdown ? Reference.write() : Schema.write());
    }
}
