package dev.ratelab.cli;

import dev.ratelab.model.InputException;
import dev.ratelab.text.Counted;
import dev.ratelab.text.Message;
import picocli.CommandLine.Option;

/** The option that cuts a list of clients short. */
final class TopOption {
    @Option(names = "--top", paramLabel = "N")
    private int rows = 20;

    int rows() {
        InputException.check(rows > 0, "cli.usage.topTooSmall");
        return rows;
    }

    void noteCut(int clients, Subcommand command) {
        if (clients > rows) {
            command.note(Message.of("cli.commands.firstRows", rows, Counted.CLIENTS.of(clients)));
        }
    }
}
