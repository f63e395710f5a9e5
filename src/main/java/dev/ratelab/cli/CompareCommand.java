package dev.ratelab.cli;

import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.analysis.compare.Comparison;
import dev.ratelab.analysis.replay.Recording;
import dev.ratelab.cli.option.ScenarioInput;
import dev.ratelab.cli.option.TableStyleOptions;
import dev.ratelab.cli.option.Terminal;
import dev.ratelab.model.Progress;
import dev.ratelab.report.Tables;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "compare")
final class CompareCommand implements Runnable {
    @Mixin
    private ScenarioInput input;

    @Mixin
    private Terminal terminal;

    @Mixin
    private TableStyleOptions style;

    @Override
    public void run() {
        Scenario scenario = input.scenario();
        long spanNanos = scenario.peakSpanNanos();
        List<Comparison> rows = input.withTraffic(scenario, traffic -> {
            Progress progress = terminal.progress(
                    3 * traffic.expected() * scenario.policies().size());
            return ParallelTasks.map(
                    scenario.policies(),
                    progress,
                    (policy, own) -> Comparison.of(
                            Recording.of(RunSetup.of(scenario, traffic, policy), spanNanos, 0, own), own));
        });
        terminal.print(style.write(Tables.comparison(rows, spanNanos)));
    }
}
