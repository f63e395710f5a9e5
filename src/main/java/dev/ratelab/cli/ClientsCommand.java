package dev.ratelab.cli;

import dev.ratelab.analysis.summary.ClientTable;
import dev.ratelab.cli.option.PolicyOption;
import dev.ratelab.cli.option.ScenarioInput;
import dev.ratelab.cli.option.TableStyleOptions;
import dev.ratelab.cli.option.Terminal;
import dev.ratelab.cli.option.TopOption;
import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Kind;
import dev.ratelab.report.ClientsText;
import dev.ratelab.report.Table;
import dev.ratelab.report.Tables;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "clients")
final class ClientsCommand implements Runnable {
    @Mixin
    private ScenarioInput input;

    @Mixin
    private Terminal terminal;

    @Mixin
    private TableStyleOptions style;

    @Mixin
    private PolicyOption.One policy;

    @Option(names = "--sort", paramLabel = "COLUMN")
    private String sort = "rejected";

    @Option(names = "--search", paramLabel = "TEXT")
    private String search = "";

    @Option(names = "--by", paramLabel = "KEY")
    private ClientTable.By by = ClientTable.By.CLIENT;

    @Mixin
    private TopOption top;

    @Override
    public void run() {
        ClientTable.Column column =
                InputException.within("--sort", () -> new Kind.Choice<>(ClientTable.Column.class).parse(sort));
        int most = top.rows();
        Scenario scenario = input.scenario();
        ClientTable clients = input.withTraffic(
                scenario,
                traffic -> ClientTable.of(
                        RunSetup.of(scenario, traffic, policy.of(scenario)),
                        by,
                        scenario.peakSpanNanos(),
                        terminal.progress(traffic.expected())));
        int[] rows = clients.rows(search, column, column.compareTo(ClientTable.Column.TIER) > 0);
        top.noteCut(rows.length, terminal);
        terminal.print(
                style.write(ClientsText.table(clients, Arrays.stream(rows).limit(most))));
        Table groups = Tables.groups(List.of(clients.summary()));
        if (style.plain() && !groups.rows().isEmpty()) {
            terminal.print("\n" + groups.plain());
        }
    }
}
