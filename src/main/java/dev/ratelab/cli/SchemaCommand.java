package dev.ratelab.cli;

import dev.ratelab.scenario.Reference;
import dev.ratelab.scenario.Schema;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "schema")
final class SchemaCommand extends Subcommand {
    @Option(names = "--markdown")
    private boolean markdown;

    @Override
    void run() {
        print(markdown ? Reference.write() : Schema.write());
    }
}
