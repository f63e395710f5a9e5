package dev.ratelab.cli;

import dev.ratelab.analysis.OutOfMemoryAdvice;
import dev.ratelab.analysis.worst.PolicyWorstCase;
import dev.ratelab.analysis.worst.WorstCaseQuery;
import dev.ratelab.analysis.worst.WorstCases;
import dev.ratelab.chart.WorstCasePlot;
import dev.ratelab.cli.option.ChartOptions;
import dev.ratelab.cli.option.PolicyOption;
import dev.ratelab.cli.option.ScenarioInput;
import dev.ratelab.cli.option.TableStyleOptions;
import dev.ratelab.cli.option.Terminal;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.policy.Policy;
import dev.ratelab.report.WorstCaseReport;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "worst-case")
final class WorstCaseCommand implements Runnable {
    @Mixin
    private ScenarioInput input;

    @Mixin
    private Terminal terminal;

    @Mixin
    private TableStyleOptions style;

    @Option(names = "--span", paramLabel = "DURATION")
    private @Nullable String span;

    @Option(names = "--max-cost", paramLabel = "N")
    private @Nullable String maxCost;

    @Mixin
    private PolicyOption.Only policy;

    @Option(names = "--json")
    private boolean json;

    @Option(names = "--witness", paramLabel = "OUT.csv")
    private @Nullable Path witness;

    @Mixin
    private ChartOptions chart;

    @Override
    public void run() {
        WorstCaseQuery query = new WorstCaseQuery(
                parse("--span", span, Kinds.POSITIVE_DURATION), parse("--max-cost", maxCost, WorstCaseQuery.COST));
        Scenario scenario = input.scenario();
        input.checkOutputs(scenario, witness, chart.file());
        chart.checkName();
        List<Policy> policies = policy.of(scenario);
        Optional<Traffic> traffic = scenario.sources().isEmpty()
                ? Optional.empty()
                : Optional.of(input.withTraffic(scenario, each -> each));
        Progress progress = terminal.progress(0);
        WorstCases cases = OutOfMemoryAdvice.guard(scenario, () -> query.answer(scenario, traffic, policies, progress));
        if (!cases.problems().isEmpty()) {
            throw cases.problems().get(0);
        }
        if (witness != null) {
            WorstCaseReport.saveWitness(cases.policies().get(0).finding().witness(), witness);
        }
        chart.save(() -> WorstCasePlot.figure(WorstCasePlot.of(cases.policies(), progress)));
        if (json) {
            terminal.print(WorstCaseReport.json(cases));
            return;
        }
        if (style.plain()) {
            terminal.print(WorstCaseReport.title(cases).text() + "\n\n");
        }
        terminal.print(style.write(WorstCaseReport.table(cases.policies())));
        for (PolicyWorstCase each : cases.policies()) {
            each.notes().forEach(note -> terminal.note(Message.of("text.general.placed", each.name(), note)));
        }
    }

    private static Optional<Long> parse(String option, @Nullable String text, Kind<Long> kind) {
        return InputException.within(option, () -> Optional.ofNullable(text).map(kind::parse));
    }
}
