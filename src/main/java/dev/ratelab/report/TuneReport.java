package dev.ratelab.report;

import dev.ratelab.analysis.tune.HeavyClients;
import dev.ratelab.analysis.tune.LoadRamp;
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
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Kind;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the tuner found, as text and as a grid for a spreadsheet. */
public final class TuneReport {
    private TuneReport() {}

    public static String text(TuningResult tuning) {
        Study study = tuning.study();
        TunedRule target = study.target();
        List<String> ranges = study.ranges().stream()
                .map(range -> range.param().name() + " " + range.describe())
                .toList();
        List<Message> head = new ArrayList<>(List.of(
                Message.of("report.tune.heading", target.policy().name(), target.title(), Message.list(ranges)),
                study.goals().describe()));
        head.addAll(tuning.remarks().basis());
        List<String> parts =
                new ArrayList<>(List.of(paragraph(head), settings(tuning).plain(), paragraph(conclusion(tuning))));
        tuning.remarks().heavyClients().ifPresent(heavy -> parts.add(paragraph(lines(study, heavy))));
        if (!tuning.algorithms().isEmpty()) {
            parts.add(algorithms(tuning.algorithms()).plain());
        }
        tuning.ramp().ifPresent(ramp -> parts.addAll(List.of(ramp(ramp).plain(), paragraph(List.of(ramp.describe())))));
        return String.join("\n", parts);
    }

    private static Table settings(TuningResult tuning) {
        Study study = tuning.study();
        Map<Message, Trial> rows = new LinkedHashMap<>(Map.of(Message.of("report.tune.present"), tuning.present()));
        if (tuning.solution() instanceof Solution.Feasible found) {
            rows.put(Message.of("report.tune.optimum"), found.optimum());
            rows.put(Message.of("report.tune.rounded"), found.rounded().trial());
            found.rounded().safer().ifPresent(safer -> rows.put(Message.of("report.tune.safer"), safer.trial()));
        } else if (tuning.solution() instanceof Solution.Infeasible none) {
            none.conflict()
                    .nearest()
                    .forEach((measure, trial) -> rows.put(Message.of("report.tune.nearest", measure.label()), trial));
        }
        Table.Builder<Map.Entry<Message, Trial>> table = Table.of(List.copyOf(rows.entrySet()));
        table.text(Message.of("report.tune.setting"), Map.Entry::getKey);
        for (ParameterRange range : study.ranges()) {
            table.figure(
                    Message.verbatim(range.param().name()),
                    row -> range.valueIn(row.getValue().limiter()));
        }
        Stream.concat(study.goals().measures().stream(), Stream.of(study.colour()))
                .distinct()
                .forEach(measure -> table.figure(
                        study.withSpan(measure, measure.label()),
                        row -> row.getValue().format(measure)));
        return table.figure(Message.of("report.tune.goals"), row -> judgement(row.getValue(), study.goals()))
                .build();
    }

    private static Message judgement(Trial trial, Goals goals) {
        return Message.of(
                trial.meets(goals)
                        ? "report.tune.met"
                        : trial.locksOut() ? "report.tune.locksOut" : "report.tune.missed");
    }

    private static List<Message> conclusion(TuningResult tuning) {
        Study study = tuning.study();
        List<Message> lines = new ArrayList<>();
        if (tuning.solution() instanceof Solution.Feasible found) {
            lines.addAll(lines("report.tune.roundedIs", study, found.rounded()));
            found.rounded().safer().ifPresent(safer -> lines.addAll(lines("report.tune.saferIs", study, safer)));
            found.caution().ifPresent(lines::add);
        } else if (tuning.solution() instanceof Solution.Infeasible none) {
            lines.addAll(none.conflict().describe(study.goals()));
        }
        lines.addAll(tuning.remarks().warnings(study));
        tuning.solution()
                .feasible()
                .ifPresent(found -> lines.add(Message.of(
                        "report.tune.use", study.describe(found.recommended().limiter()))));
        return lines;
    }

    private static List<Message> lines(String key, Study study, RoundedSetting rounded) {
        return List.of(
                Message.of(key, study.describe(rounded.trial().limiter()), rounded.reason()),
                rounded.describeCheck(study.goals()));
    }

    private static List<Message> lines(Study study, HeavyClients heavy) {
        List<Message> lines = new ArrayList<>(List.of(heavy.headline()));
        heavy.clients().forEach(client -> lines.add(Message.joined("", List.of("  ", client.describe()))));
        lines.add(heavy.advice(study));
        heavy.without().caution().ifPresent(lines::add);
        return lines;
    }

    private static String paragraph(List<Message> lines) {
        return lines.stream().map(line -> Words.printable(line.text()) + "\n").collect(Collectors.joining());
    }

    private static Table algorithms(List<TunedAlgorithm> algorithms) {
        Measure lost = Measure.LEGITIMATE_REJECTED;
        return Table.of(algorithms)
                .text(
                        Message.of("report.tune.algorithm"),
                        tuned -> tuned.algorithm().title())
                .text(
                        Message.of("report.tune.tightest"),
                        tuned -> tuned.optimum()
                                .<Object>map(trial -> tuned.study().describe(trial.limiter()))
                                .orElse(Message.of("report.tune.none")))
                .figure(lost.label(), tuned -> tuned.optimum().map(trial -> trial.format(lost)))
                .figure(
                        algorithms.get(0).exposureLabel(),
                        tuned -> tuned.optimum().map(tuned::describeExposure))
                .build();
    }

    private static Table ramp(LoadRamp ramp) {
        return Table.of(ramp.steps())
                .figure(Message.of("report.tune.load"), step -> Numbers.compact(step.perSecond()))
                .number(Message.of("report.tune.p99"), NumberStyle.NANOS, LoadRamp.Step::p99Nanos)
                .number(Message.of("report.tune.failed"), NumberStyle.SHARE, LoadRamp.Step::failedShare)
                .number(Message.of("report.tune.limitedP99"), NumberStyle.NANOS, LoadRamp.Step::limitedP99Nanos)
                .build();
    }

    /** A row for each possible setting on the map. */
    public static String csv(SettingsGrid map) {
        Study study = map.study();
        List<Trial> trials = map.trials().toList();
        Table.Builder<Trial> table = Table.of(trials);
        study.ranges().forEach(range -> addColumn(table, range));
        for (Measure measure : Measure.values()) {
            if (trials.stream().anyMatch(trial -> trial.has(measure))) {
                NumberStyle unit = measure.isShare()
                        ? NumberStyle.SHARE
                        : measure.isTime() ? NumberStyle.NANOS : NumberStyle.COUNT;
                table.range(study.withSpan(measure, measure.label()), unit, trial -> trial.range(measure));
            }
        }
        table.figure(Message.of("report.tune.meetsGoals"), trial -> Boolean.toString(trial.meets(study.goals())));
        return table.build().csv();
    }

    private static void addColumn(Table.Builder<Trial> table, ParameterRange range) {
        Kind<?> kind = range.param().kind();
        Message title = Message.verbatim(range.param().name());
        ToDoubleFunction<Trial> size = trial -> ParameterRange.size(range.param(), range.valueIn(trial.limiter()));
        if (!RangeParser.numeric(range.param())) {
            table.text(title, trial -> range.valueIn(trial.limiter()));
        } else if (kind instanceof Kind.RequestRate) {
            table.number(title, NumberStyle.PER_SECOND, trial -> size.applyAsDouble(trial) * Durations.SECOND);
        } else {
            table.number(
                    title,
                    kind instanceof Kind.Duration
                            ? NumberStyle.NANOS
                            : kind instanceof Kind.Share ? NumberStyle.SHARE : NumberStyle.NUMBER,
                    size);
        }
    }
}
