package dev.ratelab.report;

import dev.ratelab.analysis.tune.HeavyClients;
import dev.ratelab.analysis.tune.LoadRamp;
import dev.ratelab.analysis.tune.Remarks;
import dev.ratelab.analysis.tune.TunedAlgorithm;
import dev.ratelab.analysis.tune.TuningResult;
import dev.ratelab.analysis.tune.search.RoundedSetting;
import dev.ratelab.analysis.tune.search.SettingsGrid;
import dev.ratelab.analysis.tune.search.Solution;
import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.ParameterRange;
import dev.ratelab.analysis.tune.study.RangeParser;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Param;
import dev.ratelab.model.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the tuner found, as text and as a grid for a spreadsheet. */
public final class TuneReport {
    private TuneReport() {}

    public static String text(TuningResult tuning) {
        Study study = tuning.study();
        Goals goals = study.goals();
        TunedRule target = study.target();
        List<String> lines = new ArrayList<>(List.of(
                "Tuning " + target.policy().name() + ", rule " + target.title() + ": "
                        + study.ranges().stream()
                                .map(range -> range.param().name() + " " + range.range())
                                .collect(Collectors.joining(", ")),
                "Goals: " + goals.describe(),
                goals.tightestMeans()));
        Remarks remarks = tuning.remarks();
        lines.addAll(remarks.basis());
        List<String> closing = new ArrayList<>();
        Map<String, Trial> rows = new LinkedHashMap<>(Map.of("present", tuning.present()));
        if (tuning.solution() instanceof Solution.Feasible met) {
            RoundedSetting advice = met.advice();
            rows.put("exact optimum", met.best());
            rows.put("rounded", advice.trial());
            advice.safer().ifPresent(safer -> rows.put("safer", safer.trial()));
            closing.addAll(lines("Rounded", study, advice));
            advice.safer().ifPresent(safer -> closing.addAll(lines("Safer", study, safer)));
            met.caution().ifPresent(closing::add);

        } else if (tuning.solution() instanceof Solution.Infeasible unmet) {
            unmet.conflict().nearest().forEach((measure, trial) -> rows.put("nearest on " + measure.label(), trial));
            closing.addAll(unmet.conflict().describe(goals));
        }
        remarks.lockOut().ifPresent(lockOut -> closing.add(lockOut.describe(study)));
        remarks.otherLosses().forEach(loss -> closing.add(loss.describe()));
        if (tuning.solution() instanceof Solution.Feasible met) {
            closing.add("Use " + study.describe(met.recommended().limiter()) + ".");
        }
        Table.Builder<Map.Entry<String, Trial>> table =
                Table.of(List.copyOf(rows.entrySet())).text("setting", Map.Entry::getKey);
        study.ranges()
                .forEach(range -> table.figure(
                        range.param().name(),
                        row -> row.getValue().limiter().settings().text(range.param())));
        Stream.concat(goals.measures().stream(), Stream.of(study.colour()))
                .forEach(measure ->
                        table.figure(study.label(measure), row -> row.getValue().format(measure)));
        table.figure(
                "goals",
                row -> goals.metBy(row.getValue())
                        ? "met"
                        : row.getValue().locksOut() ? "locks a request out" : "missed");
        return paragraph(lines) + "\n" + table.build().plain() + "\n" + paragraph(closing)
                + remarks.dominant()
                        .map(dominant -> "\n" + paragraph(lines(study, dominant)))
                        .orElse("")
                + (tuning.algorithms().isEmpty()
                        ? ""
                        : "\n" + rivals(tuning.algorithms()).plain())
                + tuning.ramp()
                        .map(ramp -> "\n" + ramp(ramp).plain() + "\n" + ramp.describe() + "\n")
                        .orElse("");
    }

    private static List<String> lines(String name, Study study, RoundedSetting advice) {
        return List.of(
                name + ": " + study.describe(advice.trial().limiter()) + ". " + advice.reason(),
                advice.describeCheck(study.goals()));
    }

    private static List<String> lines(Study study, HeavyClients dominant) {
        List<String> lines = new ArrayList<>(List.of(dominant.headline()));
        dominant.clients().forEach(client -> lines.add("  " + client.describe()));
        Trial without = dominant.without().recommended();
        lines.add("Without " + dominant.names() + ", use " + study.describe(without.limiter())
                + ". The others then have " + without.describe(study.goals().measures()) + ".");
        dominant.without().caution().ifPresent(lines::add);
        return lines;
    }

    private static String paragraph(List<String> lines) {
        return lines.stream().map(line -> Words.printable(line) + "\n").collect(Collectors.joining());
    }

    private static Table rivals(List<TunedAlgorithm> rivals) {
        return Table.of(rivals)
                .text("algorithm", TunedAlgorithm::title)
                .text(
                        "tightest that meets the goals",
                        rival -> rival.best()
                                .map(best -> rival.study().describe(best.limiter()))
                                .orElse("none"))
                .figure(
                        Measure.LEGITIMATE_REJECTED.label(),
                        rival -> rival.best()
                                .map(best -> best.format(Measure.LEGITIMATE_REJECTED))
                                .orElse(Table.NONE))
                .figure(
                        rivals.get(0).exposureLabel(),
                        rival -> rival.best().map(rival::describeExposure).orElse(Table.NONE))
                .build();
    }

    private static Table ramp(LoadRamp ramp) {
        return Table.of(ramp.steps())
                .figure("load a second", step -> Numbers.compact(step.perSecond()))
                .number("p99", Unit.NANOS, LoadRamp.Step::p99Nanos)
                .number("failed", Unit.SHARE, LoadRamp.Step::failedShare)
                .number("p99 behind the limit", Unit.NANOS, LoadRamp.Step::limitedP99Nanos)
                .build();
    }

    /** A row for each possible setting on the map. */
    public static String csv(SettingsGrid map) {
        Study study = map.study();
        List<Trial> trials = map.trials().toList();
        Table.Builder<Trial> table = Table.of(trials);
        study.ranges().forEach(range -> addColumn(table, range.param()));
        Stream.of(Measure.values())
                .filter(measure -> trials.stream().anyMatch(trial -> trial.has(measure)))
                .forEach(measure -> table.range(
                        study.label(measure),
                        measure.isShare() ? Unit.SHARE : measure.isTime() ? Unit.NANOS : Unit.COUNT,
                        trial -> trial.range(measure)));
        return table.figure(
                        "meets goals", trial -> Boolean.toString(study.goals().metBy(trial)))
                .build()
                .csv();
    }

    private static void addColumn(Table.Builder<Trial> table, Param<?> param) {
        Kind<?> kind = param.kind();
        Function<Trial, String> text = trial -> trial.limiter().settings().text(param);
        if (!RangeParser.numeric(param)) {
            table.text(param.name(), text);
        } else if (kind instanceof Kind.Speed) {
            table.number(
                    param.name(),
                    Unit.PER_SECOND,
                    trial -> ParameterRange.size(param, text.apply(trial)) * Durations.SECOND);
        } else {
            Unit unit = kind instanceof Kind.Span ? Unit.NANOS : kind instanceof Kind.Share ? Unit.SHARE : Unit.NUMBER;
            table.number(param.name(), unit, trial -> ParameterRange.size(param, text.apply(trial)));
        }
    }
}
