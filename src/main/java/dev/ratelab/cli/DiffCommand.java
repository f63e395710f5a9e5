package dev.ratelab.cli;

import dev.ratelab.analysis.compare.PolicyDiff;
import dev.ratelab.cli.option.ScenarioInput;
import dev.ratelab.cli.option.TableStyleOptions;
import dev.ratelab.cli.option.Terminal;
import dev.ratelab.cli.option.TopOption;
import dev.ratelab.io.Disk;
import dev.ratelab.model.InputException;
import dev.ratelab.policy.Policy;
import dev.ratelab.report.DiffText;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Counted;
import dev.ratelab.text.Message;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "diff")
final class DiffCommand implements Runnable {
    @Mixin
    private ScenarioInput input;

    @Mixin
    private Terminal terminal;

    @Mixin
    private TableStyleOptions style;

    @Option(names = "--from", paramLabel = "NAME")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "NAME")
    private @Nullable String to;

    @Option(names = "--against", paramLabel = "FILE")
    private @Nullable Path against;

    @Option(names = "--requests", paramLabel = "OUT.csv")
    private @Nullable Path requests;

    @Mixin
    private TopOption top;

    @Option(names = "--json")
    private boolean json;

    @Override
    public void run() {
        int most = top.rows();
        Scenario scenario = input.scenario();
        input.checkOutputs(scenario, requests);
        if (requests != null && against != null) {
            Disk.checkNotAnInput(requests, List.of(against));
        }
        Policy before = InputException.within("--from", () -> scenario.policy(Optional.ofNullable(from)));
        Policy after = proposed(scenario, before);
        PolicyDiff diff = input.withTraffic(
                scenario,
                traffic -> PolicyDiff.of(
                        RunSetup.of(scenario, traffic, before), after, terminal.progress(3 * traffic.expected())));
        DiffText.caveats(diff).forEach(terminal::note);
        if (requests != null) {
            DiffText.saveChanges(
                    requests, diff, terminal.progress(diff.traffic().expected()));
        }
        top.noteCut(diff.clients().size(), terminal);
        terminal.print(json ? DiffText.json(diff, most) : text(diff, most));
    }

    private Policy proposed(Scenario scenario, Policy before) {
        Scenario holder = against == null ? scenario : ScenarioFile.read(against);
        if (against != null || to != null) {
            return InputException.within("--to", () -> holder.policy(Optional.ofNullable(to)));
        }
        return scenario.allPolicies().stream()
                .filter(policy -> !policy.equals(before))
                .findFirst()
                .orElseThrow(() -> InputException.of("cli.commands.onePolicy"));
    }

    private String text(PolicyDiff diff, int most) {
        String clients = style.write(DiffText.clients(diff, most));
        if (!style.plain()) {
            return clients;
        }
        String verdict = Message.of(
                                "cli.commands.diffHeading",
                                DiffText.title(diff),
                                Counted.REQUESTS.of(diff.total().requests()))
                        .text()
                + "\n" + String.join("\n", DiffText.verdict(diff)) + "\n";
        return diff.clients().isEmpty()
                ? verdict
                : String.join("\n", verdict, clients, DiffText.paths(diff, most).plain());
    }
}
