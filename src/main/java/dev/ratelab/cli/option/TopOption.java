package dev.ratelab.cli.option;

import dev.ratelab.model.InputException;
import dev.ratelab.text.Counted;
import dev.ratelab.text.Message;
import picocli.CommandLine.Option;

/** The option that cuts a list of clients short. */
public final class TopOption {
    @Option(names = "--top", paramLabel = "N")
    private int rows = 20;

    public int rows() {
        if (rows < 1) {
            throw InputException.of("cli.usage.topTooSmall");
        }
        return rows;
    }

    public void noteCut(int clients, Terminal terminal) {
        if (clients > rows) {
            terminal.note(Message.of("cli.commands.firstRows", rows, Counted.CLIENTS.of(clients)));
        }
    }
}
