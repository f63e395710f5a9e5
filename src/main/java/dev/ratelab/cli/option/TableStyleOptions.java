package dev.ratelab.cli.option;

import dev.ratelab.model.InputException;
import dev.ratelab.report.Table;
import picocli.CommandLine.Option;

/** The options that choose how a table is written. */
public final class TableStyleOptions {
    @Option(names = "--markdown")
    private boolean markdown;

    @Option(names = "--csv")
    private boolean csv;

    public boolean plain() {
        return !markdown && !csv;
    }

    public String write(Table table) {
        if (markdown && csv) {
            throw InputException.of("cli.usage.twoTableStyles");
        }
        return markdown ? table.markdown() : csv ? table.csv() : table.plain();
    }
}
