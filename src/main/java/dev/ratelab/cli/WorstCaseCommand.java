package dev.ratelab.cli;

import dev.ratelab.analysis.OutOfMemoryAdvice;
import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.analysis.worst.Achieved;
import dev.ratelab.analysis.worst.Exposure;
import dev.ratelab.chart.WorstCasePlot;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Policy;
import dev.ratelab.report.WorstCaseReport;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "worst-case",
        description = "Finds the most that one key can get served in a span, and the traffic that does it.",
        footer = {
            "%nExamples:",
            "  ratelab worst-case boundary-burst --span 10s",
            "  ratelab worst-case limits.json --span 1m --policy Fixed --witness burst.csv"
        })
final class WorstCaseCommand implements Runnable {
    @Mixin
    private ScenarioInput input;

    @Mixin
    private Terminal terminal;

    @Mixin
    private TableStyle style;

    @Option(names = "--span", paramLabel = "DURATION", description = "The span. Default: the scenario's peak span.")
    private @Nullable String span;

    @Option(
            names = "--max-cost",
            paramLabel = "N",
            description = "The most that one request may cost. Default: the most in the scenario's traffic, or 1.")
    private @Nullable String maxCost;

    @Mixin
    private PolicyOption.Only policy;

    @Option(names = "--json", description = "Prints the results as JSON.")
    private boolean json;

    @Option(
            names = "--witness",
            paramLabel = "OUT.csv",
            description = "Writes a native log that achieves the figure of --policy, or of the first policy.")
    private @Nullable Path witness;

    @Mixin
    private ChartOptions chart;

    @Override
    public void run() {
        Optional<Long> givenSpan =
                Optional.ofNullable(span).map(text -> InputException.within("--span", () -> Kinds.LENGTH.parse(text)));
        Optional<Long> givenCost = Optional.ofNullable(maxCost)
                .map(text ->
                        InputException.within("--max-cost", () -> new Kind.Count(1, InputLimits.COST).parse(text)));
        Scenario scenario = input.scenario();
        input.checkOutputs(scenario, witness, chart.file());
        chart.checkName();
        List<Policy> policies = policy.of(scenario);
        Optional<Traffic> traffic = scenario.sources().isEmpty()
                ? Optional.empty()
                : Optional.of(input.withTraffic(scenario, each -> each));
        long spanNanos = givenSpan.orElseGet(scenario::peakSpanNanos);
        long cost = givenCost.orElseGet(() -> traffic.map(Achieved::largestCost).orElse(1L));
        Progress progress = terminal.progress(0);
        List<Exposure> exposures = OutOfMemoryAdvice.guard(
                scenario,
                () -> ParallelTasks.map(
                        policies,
                        progress,
                        (each, watchful) -> Exposure.of(scenario, traffic, each, spanNanos, cost, watchful)));
        if (witness != null) {
            WorstCaseReport.saveWitness(exposures.get(0).finding().witness(), witness);
        }
        chart.save(() -> WorstCasePlot.figure(WorstCasePlot.of(exposures, progress)));
        if (json) {
            terminal.print(WorstCaseReport.json(exposures, spanNanos, cost));
            return;
        }
        if (style.plain()) {
            terminal.print("The most that one key can get served in " + Durations.label(spanNanos)
                    + (cost == 1 ? "" : ", with costs up to " + Numbers.grouped(cost)) + "\n\n");
        }
        terminal.print(style.write(WorstCaseReport.table(exposures)));
        exposures.forEach(each -> each.notes().forEach(note -> terminal.note(each.name() + ": " + note)));
    }
}
