package dev.ratelab.cli;

import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.analysis.compare.Comparison;
import dev.ratelab.analysis.replay.Recording;
import dev.ratelab.policy.Policy;
import dev.ratelab.report.Tables;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.traffic.Traffic;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "compare")
final class CompareCommand extends TableCommand {
    @Override
    void run() {
        print(styled(Tables.comparison(withTraffic(this::compare), scenario().peakSpanNanos())));
    }

    private List<Comparison> compare(Traffic traffic) {
        List<Policy> policies = scenario().policies();
        return ParallelTasks.map(policies, progress(3 * traffic.expected() * policies.size()), (policy, own) -> {
            RunSetup setup = RunSetup.of(scenario(), traffic, policy);
            return Comparison.of(Recording.of(setup, scenario().peakSpanNanos(), 0, own), own);
        });
    }
}
