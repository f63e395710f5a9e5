package dev.ratelab.cli;

import dev.ratelab.analysis.tune.LoadRamp;
import dev.ratelab.analysis.tune.TunedAlgorithm;
import dev.ratelab.analysis.tune.Tuner;
import dev.ratelab.analysis.tune.TuningResult;
import dev.ratelab.analysis.tune.search.Solution;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.RangeParser;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.analysis.tune.study.TuningQuery;
import dev.ratelab.chart.TuneFigure;
import dev.ratelab.cli.option.ChartOptions;
import dev.ratelab.cli.option.PolicyOption;
import dev.ratelab.cli.option.ScenarioInput;
import dev.ratelab.cli.option.Terminal;
import dev.ratelab.io.Disk;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Algorithms;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.model.field.Declared;
import dev.ratelab.report.TuneJson;
import dev.ratelab.report.TuneReport;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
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

@Command(name = "tune", sortOptions = false)
final class TuneCommand implements Callable<Integer> {
    @Option(names = "--vary", paramLabel = "NAME=RANGE")
    private List<String> varied = new ArrayList<>();

    @Mixin
    private PolicyOption.One policy;

    @Option(names = "--rule", paramLabel = "NAME")
    private @Nullable String rule;

    @Mixin
    private GoalOptions goals;

    @Option(names = "--compare", paramLabel = "TYPES", arity = "0..1")
    private @Nullable String compared;

    @Option(names = "--ramp")
    private boolean ramp;

    @Option(names = "--json")
    private boolean json;

    @Option(names = "--out", paramLabel = "OUT.json")
    private @Nullable Path out;

    @Option(names = "--exact")
    private boolean exact;

    @Option(names = "--grid", paramLabel = "OUT.csv")
    private @Nullable Path grid;

    @Mixin
    private ChartOptions chart;

    @Option(
            names = {"--colour", "--color"},
            paramLabel = "MEASURE")
    private @Nullable String colour;

    @Option(names = "--steps", paramLabel = "N")
    private int steps = TuningQuery.DEFAULT_STEPS;

    @Mixin
    private ScenarioInput input;

    @Mixin
    private Terminal terminal;

    @Override
    public Integer call() {
        Scenario scenario = input.scenario();
        Study study = study(scenario);
        List<Algorithm> algorithms = algorithms(study.target());
        input.checkOutputs(scenario, out, grid, chart.file());
        chart.checkName();
        TuningResult tuning = input.withTraffic(scenario, traffic -> tune(study, algorithms, traffic));
        // The answer comes first, so that a file that cannot be saved does not lose it.
        terminal.print(json ? TuneJson.write(tuning) : TuneReport.text(tuning));
        if (grid != null) {
            Disk.save(grid, TuneReport.csv(tuning.grid()));
        }
        chart.save(() -> TuneFigure.of(tuning));
        if (!(tuning.solution() instanceof Solution.Feasible found)) {
            terminal.note(
                    out == null
                            ? Message.of("report.tune.notMet")
                            : Message.of("report.tune.notWritten", out.toString()));
            return Cli.NOT_MET;
        }
        if (out != null) {
            input.save(study.apply((exact ? found.optimum() : found.recommended()).limiter()), out);
        }
        return Cli.DONE;
    }

    private Study study(Scenario scenario) {
        if (steps < 2 || steps > RangeParser.MOST_STEPS) {
            throw InputException.of("report.tune.badSteps", RangeParser.MOST_STEPS);
        }
        Optional<Measure> shown = InputException.within(
                "--colour", () -> Optional.ofNullable(colour).map(Measure.KIND::parse));
        List<TuningQuery.Varied> parameters =
                varied.stream().map(TuningQuery.Varied::parse).toList();
        return new TuningQuery(parameters, steps, goals.goals(), shown)
                .study(TunedRule.find(scenario, policy.name(), Optional.ofNullable(rule)));
    }

    private List<Algorithm> algorithms(TunedRule target) {
        if (compared == null || compared.isBlank()) {
            return compared == null ? List.of() : TunedAlgorithm.defaults(target);
        }
        return Stream.of(compared.split(",", -1))
                .map(type -> InputException.within("--compare", () -> Declared.find(Algorithms.ALL, type)))
                .distinct()
                .toList();
    }

    private TuningResult tune(Study study, List<Algorithm> algorithms, Traffic traffic) {
        Progress progress = terminal.progress(study.work() + (long) algorithms.size() * TunedAlgorithm.WORK);
        Optional<LoadRamp> load =
                ramp ? Optional.of(LoadRamp.of(study.target().scenario(), traffic, Progress.NONE)) : Optional.empty();
        Tuner tuner = new Tuner(study, traffic, progress);
        if (grid != null || chart.file() != null) {
            tuner.fill(() -> {});
        }
        return tuner.result().with(TunedAlgorithm.all(study, algorithms, traffic, progress), load);
    }
}
