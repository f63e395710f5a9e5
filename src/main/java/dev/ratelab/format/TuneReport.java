package dev.ratelab.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ratelab.analysis.tune.Advice;
import dev.ratelab.analysis.tune.Answer;
import dev.ratelab.analysis.tune.Goals;
import dev.ratelab.analysis.tune.Knob;
import dev.ratelab.analysis.tune.Landscape;
import dev.ratelab.analysis.tune.LoadRamp;
import dev.ratelab.analysis.tune.Measure;
import dev.ratelab.analysis.tune.Rival;
import dev.ratelab.analysis.tune.Study;
import dev.ratelab.analysis.tune.Subject;
import dev.ratelab.analysis.tune.Trial;
import dev.ratelab.analysis.tune.Tuning;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.CaseUtils;

/** What the tuner found, as text, as JSON and as a grid for a spreadsheet. */
public final class TuneReport {
    private TuneReport() {}

    public static String text(Tuning tuning) {
        Study study = tuning.study();
        Goals goals = study.goals();
        Subject subject = study.subject();
        List<String> lines = new ArrayList<>(List.of(
                "Tuning " + subject.policy().name() + ", rule " + subject.rule().title(subject.ruleIndex()) + ": "
                        + study.knobs().stream()
                                .map(knob -> knob.param().name() + " " + knob.range())
                                .collect(Collectors.joining(", ")),
                "Goals: " + goals.describe(),
                goals.tightestMeans()));
        List<String> closing = new ArrayList<>();
        Map<String, Trial> rows = new LinkedHashMap<>(Map.of("present", tuning.present()));
        if (tuning.answer() instanceof Answer.Met met) {
            Advice advice = met.advice();
            rows.put("exact optimum", met.best());
            rows.put("rounded", advice.trial());
            advice.safer().ifPresent(safer -> rows.put("safer", safer.trial()));
            closing.addAll(lines("Rounded", study, advice));
            advice.safer().ifPresent(safer -> closing.addAll(lines("Safer", study, safer)));
            met.caution().ifPresent(closing::add);
            closing.add("Use " + study.describe(met.recommended().limiter()) + ".");
        } else if (tuning.answer() instanceof Answer.Unmet unmet) {
            unmet.conflict().nearest().forEach((measure, trial) -> rows.put("nearest on " + measure.label(), trial));
            closing.addAll(unmet.conflict().describe(goals));
        }
        Table.Builder<Map.Entry<String, Trial>> table =
                Table.of(List.copyOf(rows.entrySet())).text("setting", Map.Entry::getKey);
        study.knobs()
                .forEach(knob -> table.figure(
                        knob.param().name(),
                        row -> row.getValue().limiter().settings().text(knob.param())));
        Stream.concat(goals.measures().stream(), Stream.of(study.colour()))
                .forEach(measure -> table.figure(
                        study.label(measure),
                        row -> row.getValue().has(measure)
                                ? measure.format(row.getValue().value(measure))
                                : "–"));
        table.figure("goals", row -> goals.metBy(row.getValue()) ? "met" : "missed");
        return paragraph(lines) + "\n" + table.build().plain() + "\n" + paragraph(closing)
                + (tuning.rivals().isEmpty()
                        ? ""
                        : "\n" + rivals(tuning.rivals()).plain())
                + tuning.ramp()
                        .map(ramp -> "\n" + ramp(ramp).plain() + "\n" + ramp.describe() + "\n")
                        .orElse("");
    }

    private static List<String> lines(String name, Study study, Advice advice) {
        return List.of(
                name + ": " + study.describe(advice.trial().limiter()) + ". " + advice.reason(),
                advice.describeCheck(study.goals()));
    }

    private static String paragraph(List<String> lines) {
        return lines.stream().map(line -> Words.printable(line) + "\n").collect(Collectors.joining());
    }

    public static Table rivals(List<Rival> rivals) {
        return Table.of(rivals)
                .text("algorithm", Rival::title)
                .text(
                        "tightest that meets the goals",
                        rival -> rival.best()
                                .map(best -> rival.study().describe(best.limiter()))
                                .orElse("none"))
                .figure(
                        Measure.LEGITIMATE_REJECTED.label(),
                        rival -> rival.best()
                                .map(best -> Measure.LEGITIMATE_REJECTED.format(Rival.lost(best)))
                                .orElse("–"))
                .figure(
                        rivals.get(0).exposureLabel(),
                        rival -> rival.best()
                                .map(best -> rival.formatExposure(rival.exposure(best)))
                                .orElse("–"))
                .build();
    }

    private static Table ramp(LoadRamp ramp) {
        return Table.of(ramp.steps())
                .figure("load a second", step -> Numbers.compact(step.perSecond()))
                .figure("p99", step -> Durations.brief(step.p99Nanos()))
                .figure("failed", step -> Numbers.percent(step.failedShare()))
                .figure("p99 behind the limit", step -> Durations.brief(step.limitedP99Nanos()))
                .build();
    }

    public static String json(Tuning tuning) {
        Study study = tuning.study();
        Goals goals = study.goals();
        ObjectNode root = Json.object();
        if (tuning.answer() instanceof Answer.Met met) {
            root.set("best", setting(study, met.best()));
            root.set("bestFigures", figures(met.best()::value));
            root.set("advice", json(study, met.advice()));
            root.set("recommended", setting(study, met.recommended()));
        } else if (tuning.answer() instanceof Answer.Unmet unmet) {
            root.putNull("best");
            ArrayNode conflicts = root.putArray("conflicts");
            for (List<Measure> clash : unmet.conflict().clashes()) {
                clash.stream().map(goals::describe).forEach(conflicts.addArray()::add);
            }
            ArrayNode nearest = root.putArray("nearest");
            unmet.conflict()
                    .nearest()
                    .forEach((measure, trial) -> nearest.add(trial(study, trial).put("nearestOn", measure.label())));
        }
        root.set("present", trial(study, tuning.present()));
        goals.measures().stream().map(goals::describe).forEach(root.putArray("goals")::add);
        root.put("tightest", goals.tightestMeans())
                .put("peakSpan", Durations.format(study.subject().scenario().peakSpanNanos()));
        curve(tuning.landscape(), root);
        tuning.rivals().forEach(rival -> {
            ObjectNode node = root.withArrayProperty("algorithms")
                    .addObject()
                    .put("type", rival.study().subject().limiter().type().type());
            node.set(
                    "best",
                    rival.best()
                            .<JsonNode>map(best -> trial(rival.study(), best))
                            .orElse(NullNode.getInstance()));
            rival.frontier().stream().map(each -> trial(rival.study(), each)).forEach(node.putArray("frontier")::add);
        });
        tuning.ramp().ifPresent(ramp -> root.set("ramp", json(ramp)));
        return Json.write(root);
    }

    private static ObjectNode json(Study study, Advice advice) {
        ObjectNode node = trial(study, advice.trial()).put("reason", advice.reason());
        node.putObject("check")
                .put("on", advice.checkedOn())
                .put("holds", advice.holds())
                .set("worst", figures(advice::worst));
        advice.safer().ifPresent(safer -> node.set("safer", json(study, safer)));
        return node;
    }

    private static void curve(Landscape map, ObjectNode root) {
        for (int column = 0; column < map.columns(); column++) {
            if (map.leastAmount(column).isPresent()) {
                root.withArrayProperty("rejectsNothing")
                        .addObject()
                        .put(map.across().param().name(), map.across().shown().get(column))
                        .put(
                                map.up().orElseThrow().param().name(),
                                map.leastAmount(column).getAsLong());
            }
        }
    }

    private static ObjectNode json(LoadRamp ramp) {
        ObjectNode node = Json.object().put("kneePerSecond", number(ramp.kneePerSecond()));
        SettingsJson.write(ramp.limit().settings(), ramp.limit().type().params(), node.putObject("limit"));
        ramp.steps()
                .forEach(step -> node.withArrayProperty("steps")
                        .addObject()
                        .put("perSecond", number(step.perSecond()))
                        .put("p99Ms", Json.millis(step.p99Nanos()))
                        .put("failed", number(step.failedShare()))
                        .put("limitedP99Ms", Json.millis(step.limitedP99Nanos())));
        return node;
    }

    private static ObjectNode trial(Study study, Trial trial) {
        ObjectNode node = Json.object();
        node.set("setting", setting(study, trial));
        node.set("figures", figures(trial::value));
        return node.put("meetsGoals", study.goals().metBy(trial));
    }

    private static ObjectNode setting(Study study, Trial trial) {
        return SettingsJson.write(
                trial.limiter().settings(),
                study.knobs().stream().map(Knob::param).toList(),
                Json.object());
    }

    private static ObjectNode figures(ToDoubleFunction<Measure> values) {
        ObjectNode node = Json.object();
        for (Measure measure : Measure.values()) {
            if (!Double.isNaN(values.applyAsDouble(measure))) {
                node.put(
                        CaseUtils.toCamelCase(column(measure), false, '_'),
                        number(measure, values.applyAsDouble(measure)));
            }
        }
        return node;
    }

    private static String column(Measure measure) {
        return measure.name().toLowerCase(Locale.ROOT) + (measure.isTime() ? "_ms" : "");
    }

    private static BigDecimal number(Measure measure, double value) {
        return measure.isTime() ? Json.millis((long) value) : number(value);
    }

    /** Ten decimals tell one request in the largest run from none. */
    private static BigDecimal number(double value) {
        return Json.rounded(value, 10);
    }

    /** A row for each possible setting on the map. Shares are from 0 to 1. */
    public static String csv(Landscape map) {
        Study study = map.study();
        List<Trial> trials = map.trials().toList();
        Table.Builder<Trial> table = Table.of(trials);
        study.knobs()
                .forEach(knob -> table.text(
                        knob.param().name(), trial -> trial.limiter().settings().text(knob.param())));
        Stream.of(Measure.values())
                .filter(measure -> trials.stream().allMatch(trial -> trial.has(measure)))
                .forEach(measure -> table.figure(
                        column(measure),
                        trial -> number(measure, trial.value(measure)).toPlainString()));
        return table.figure(
                        "meets_goals", trial -> Boolean.toString(study.goals().metBy(trial)))
                .build()
                .csv();
    }
}
