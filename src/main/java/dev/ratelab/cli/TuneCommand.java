package dev.ratelab.cli;

import dev.ratelab.analysis.tune.LoadRamp;
import dev.ratelab.analysis.tune.TunedAlgorithm;
import dev.ratelab.analysis.tune.Tuner;
import dev.ratelab.analysis.tune.TuningResult;
import dev.ratelab.analysis.tune.search.Solution;
import dev.ratelab.analysis.tune.study.DefaultRanges;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.ParameterRange;
import dev.ratelab.analysis.tune.study.RangeParser;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.chart.TuneFigure;
import dev.ratelab.io.Disk;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Algorithms;
import dev.ratelab.model.Declared;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.report.TuneJson;
import dev.ratelab.report.TuneReport;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "tune",
        sortOptions = false,
        description =
                "Finds the tightest setting of a rule that meets your goals, rounds it, and checks it on unseen traffic.",
        footer = {
            "%nExits 1 if no setting meets the goals.",
            "%nExamples:",
            "  ratelab tune crawler --policy \"Token bucket\" --max-abuse 30%% --max-legitimate-rejected 1%%",
            "  ratelab tune limits.json --log access.log --vary capacity=1..500 --max-rejected 1%% --out tuned.json",
            "  ratelab tune overloaded-backend --max-backend-p99 1s --max-rejected 50%% --ramp"
        })
final class TuneCommand implements Callable<Integer> {
    @Option(
            names = "--vary",
            paramLabel = "NAME=RANGE",
            description =
                    "A parameter and its range or list: capacity=1..500, refill=1/s,2/s,5/s. Once or twice. Default: the limiter's main two, around their values.")
    private List<String> varied = new ArrayList<>();

    @Mixin
    private PolicyOption.One policy;

    @Option(
            names = "--rule",
            paramLabel = "NAME",
            description = "The rule's name, or its number from 1. Default: the first.")
    private @Nullable String rule;

    @Mixin
    private GoalOptions goals;

    @Option(
            names = "--compare",
            paramLabel = "TYPES",
            arity = "0..1",
            description = "Also tunes these algorithms, separated by commas, to the same goals. Alone: the usual ones.")
    private @Nullable String compared;

    @Option(names = "--ramp", description = "Also ramps the load on the backend, and proposes a limit for it.")
    private boolean ramp;

    @Option(names = "--json", description = "Prints the results as JSON.")
    private boolean json;

    @Option(names = "--out", paramLabel = "OUT.json", description = "Writes the scenario with the recommended setting.")
    private @Nullable Path out;

    @Option(names = "--exact", description = "Makes --out write the exact optimum instead.")
    private boolean exact;

    @Option(names = "--grid", paramLabel = "OUT.csv", description = "Writes a row for each setting on the map.")
    private @Nullable Path grid;

    @Mixin
    private ChartOptions chart;

    @Option(
            names = {"--colour", "--color"},
            paramLabel = "MEASURE",
            description =
                    "What the map shows: rejected, legitimate-rejected, clients-affected, abuse-admitted, protected-rejected, peak, backend-rate, wait-p99, wait-max or backend-p99. Default: the first goal.")
    private @Nullable String colour;

    @Option(names = "--steps", paramLabel = "N", description = "The most rows and columns on the map. Default: 64.")
    private int steps = RangeParser.USUAL_STEPS;

    @Mixin
    private ScenarioInput input;

    @Mixin
    private Terminal terminal;

    @Override
    public Integer call() {
        Scenario scenario = input.scenario();
        Study study = study(scenario);
        List<Algorithm> algorithms = compared == null
                ? List.of()
                : compared.isBlank()
                        ? TunedAlgorithm.usual(study.target())
                        : Stream.of(compared.split(",", -1))
                                .map(type ->
                                        InputException.within("--compare", () -> Declared.find(Algorithms.ALL, type)))
                                .distinct()
                                .toList();
        input.checkOutputs(scenario, out, grid, chart.file());
        chart.checkName();
        TuningResult tuning = input.withTraffic(scenario, traffic -> tune(study, algorithms, traffic));
        // The answer comes first, so that a file that cannot be saved does not lose it.
        terminal.print(json ? TuneJson.write(tuning) : TuneReport.text(tuning));
        if (grid != null) {
            Disk.save(grid, TuneReport.csv(tuning.grid()));
        }
        chart.save(() -> TuneFigure.of(tuning));
        if (!(tuning.solution() instanceof Solution.Feasible met)) {
            terminal.note("no setting meets the goals" + (out == null ? "" : ", so " + out + " was not written"));
            return Cli.NOT_MET;
        }
        if (out != null) {
            input.save(study.apply((exact ? met.best() : met.recommended()).limiter()), out);
        }
        return Cli.DONE;
    }

    private Study study(Scenario scenario) {
        if (steps < 2 || steps > RangeParser.MOST_STEPS) {
            throw new InputException("--steps must be from 2 to " + RangeParser.MOST_STEPS);
        }
        TunedRule target = TunedRule.find(scenario, policy.name(), Optional.ofNullable(rule));
        List<ParameterRange> ranges = varied.isEmpty()
                ? DefaultRanges.all(target.limiter(), steps)
                : varied.stream()
                        .map(text ->
                                InputException.within("--vary", () -> RangeParser.parse(target.limiter(), text, steps)))
                        .toList();
        Measure shown = Optional.ofNullable(colour)
                .map(text -> InputException.within("--colour", () -> Measure.KIND.parse(text)))
                .orElse(goals.goals().measures().get(0));
        return new Study(target, ranges, goals.goals(), shown);
    }

    private TuningResult tune(Study study, List<Algorithm> algorithms, Traffic traffic) {
        boolean mapped = grid != null || chart.file() != null;
        Progress progress = terminal.progress(study.work() + (long) algorithms.size() * TunedAlgorithm.work());
        Optional<LoadRamp> load =
                ramp ? Optional.of(LoadRamp.of(study.target().scenario(), traffic, Progress.NONE)) : Optional.empty();
        Tuner tuner = new Tuner(study, traffic, progress);
        if (mapped) {
            tuner.fill(() -> {});
        }
        Solution answer = tuner.solve();
        return new TuningResult(
                tuner.grid(),
                tuner.trial(study.target().limiter(), Progress.NONE),
                answer,
                tuner.remarks(answer),
                algorithms.stream()
                        .map(each -> TunedAlgorithm.of(study.target(), each, study.goals(), traffic, progress))
                        .toList(),
                load);
    }
}
