package dev.ratelab.cli;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
import picocli.CommandLine.Option;

/** The option that cuts a list of clients short. */
final class TopOption {
    @Option(names = "--top", paramLabel = "N")
    private int rows = 20;

    int rows() {
        if (rows < 1) {
            throw new InputException("--top must be at least 1");
        }
        return rows;
    }

    void noteCut(int clients, Terminal terminal) {
        if (clients > rows) {
            terminal.note("the first " + Numbers.grouped(rows) + " of " + Words.count(clients, "client")
                    + "; --top lists more");
        }
    }
}
