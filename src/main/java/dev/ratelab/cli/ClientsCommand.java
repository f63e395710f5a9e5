package dev.ratelab.cli;

import dev.ratelab.analysis.ClientTable;
import dev.ratelab.format.Table;
import dev.ratelab.format.Tables;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.Setup;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "clients",
        description = "Lists how one policy treated each client.",
        footer = {"%nExample:", "  ratelab clients noisy-neighbour --sort lock-out --top 5"})
final class ClientsCommand implements Runnable {
    @Mixin
    private ScenarioInput input;

    @Mixin
    private Terminal terminal;

    @Mixin
    private TableStyle style;

    @Option(names = "--policy", paramLabel = "NAME", description = "The policy. Default: the first.")
    private @Nullable String policy;

    @Option(
            names = "--sort",
            paramLabel = "COLUMN",
            description =
                    "client, tier, kind, requests, peak-rate, rejected (the default), share-rejected or lock-out.")
    private String sort = "rejected";

    @Option(names = "--search", paramLabel = "TEXT", description = "Lists only clients whose name or tier holds this.")
    private String search = "";

    @Option(
            names = "--by",
            paramLabel = "KEY",
            description = "What a row stands for: client (the default), address or path.")
    private ClientTable.By by = ClientTable.By.CLIENT;

    @Option(names = "--top", paramLabel = "N", description = "How many to list. Default: 20.")
    private int top = 20;

    @Override
    public void run() {
        ClientTable.Column column =
                InputException.within("--sort", () -> new Kind.Choice<>(ClientTable.Column.class).parse(sort));
        if (top < 1) {
            throw new InputException("--top must be at least 1");
        }
        Scenario scenario = input.scenario();
        ClientTable clients = input.withTraffic(scenario, traffic -> {
            return ClientTable.of(
                    Setup.of(scenario, traffic, scenario.policy(Optional.ofNullable(policy))),
                    by,
                    scenario.peakSpanNanos(),
                    terminal.progress(traffic.expected()));
        });
        int[] rows = clients.rows(search, column, column.compareTo(ClientTable.Column.TIER) > 0);
        if (rows.length > top) {
            terminal.note("the first " + Numbers.grouped(top) + " of " + Words.count(rows.length, "client")
                    + "; --top lists more");
        }
        terminal.print(style.write(Tables.clients(clients, Arrays.stream(rows).limit(top))));
        Table groups = Tables.groups(List.of(clients.summary()));
        if (style.plain() && !groups.rows().isEmpty()) {
            terminal.print("\n" + groups.plain());
        }
    }
}
