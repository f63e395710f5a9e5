package dev.ratelab.cli;

import dev.ratelab.model.InputException;
import dev.ratelab.report.Table;
import picocli.CommandLine.Option;

/** A command that prints a table about a scenario, in the style that the options choose. */
abstract class TableCommand extends ScenarioCommand {
    @Option(names = "--markdown")
    private boolean markdown;

    @Option(names = "--csv")
    private boolean csv;

    boolean isPlain() {
        return !markdown && !csv;
    }

    String styled(Table table) {
        InputException.check(!markdown || !csv, "cli.usage.twoTableStyles");
        return markdown ? table.markdown() : csv ? table.csv() : table.plain();
    }
}
