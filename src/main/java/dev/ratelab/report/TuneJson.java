package dev.ratelab.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ratelab.analysis.tune.HeavyClients;
import dev.ratelab.analysis.tune.LoadRamp;
import dev.ratelab.analysis.tune.OtherLoss;
import dev.ratelab.analysis.tune.Remarks;
import dev.ratelab.analysis.tune.TuningResult;
import dev.ratelab.analysis.tune.search.RoundedSetting;
import dev.ratelab.analysis.tune.search.SettingsGrid;
import dev.ratelab.analysis.tune.search.Solution;
import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.ParameterRange;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.io.Json;
import dev.ratelab.model.Durations;
import dev.ratelab.scenario.SettingsJson;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import org.apache.commons.text.CaseUtils;

/** What the tuner found, as JSON. */
public final class TuneJson {
    private TuneJson() {}

    public static String write(TuningResult tuning) {
        Study study = tuning.study();
        Goals goals = study.goals();
        ObjectNode root = Json.object();
        if (tuning.solution() instanceof Solution.Feasible met) {
            answer(study, met, root);
        } else if (tuning.solution() instanceof Solution.Infeasible unmet) {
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
                .put("peakSpan", Durations.format(study.target().scenario().peakSpanNanos()));
        remarks(study, tuning.remarks(), root);
        curve(tuning.grid(), root);
        tuning.algorithms().forEach(rival -> {
            ObjectNode node = root.withArrayProperty("algorithms")
                    .addObject()
                    .put("type", rival.study().target().limiter().type().type());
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

    private static void answer(Study study, Solution.Feasible met, ObjectNode node) {
        node.set("best", setting(study, met.best()));
        node.set("bestFigures", figures(met.best()));
        node.set("advice", json(study, met.advice()));
        node.set("recommended", setting(study, met.recommended()));
    }

    private static void remarks(Study study, Remarks remarks, ObjectNode root) {
        remarks.basis().forEach(root.putArray("basis")::add);
        remarks.lockOut()
                .ifPresent(lockOut -> root.putObject("largestRequest")
                        .put("cost", lockOut.cost())
                        .put("reason", lockOut.describe(study)));
        for (OtherLoss loss : remarks.otherLosses()) {
            root.withArrayProperty("otherLosses")
                    .addObject()
                    .put("rule", loss.rule().orElse(null))
                    .put("lost", Collections.max(loss.lost()))
                    .put("legitimateLost", Collections.max(loss.legitimate()));
        }
        remarks.dominant().ifPresent(dominant -> {
            ObjectNode node = root.putObject("setBy");
            for (HeavyClients.Client client : dominant.clients()) {
                node.withArrayProperty("clients")
                        .addObject()
                        .put("name", client.name())
                        .put("requests", client.requests())
                        .put("share", number(client.share()))
                        .put("failed", client.failed())
                        .putObject("commonest")
                        .put("method", client.commonest().method())
                        .put("path", client.commonest().path())
                        .put("status", client.commonest().status());
            }
            answer(study, dominant.without(), node.putObject("without"));
        });
    }

    private static ObjectNode json(Study study, RoundedSetting advice) {
        ObjectNode node = trial(study, advice.trial()).put("reason", advice.reason());
        node.putObject("check")
                .put("on", advice.checkedOn())
                .put("holds", advice.holds())
                .set("worst", figures(advice::worst));
        advice.safer().ifPresent(safer -> node.set("safer", json(study, safer)));
        return node;
    }

    private static void curve(SettingsGrid map, ObjectNode root) {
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
        node.set("figures", figures(trial));
        return node.put("meetsGoals", study.goals().metBy(trial));
    }

    private static ObjectNode setting(Study study, Trial trial) {
        return SettingsJson.write(
                trial.limiter().settings(),
                study.ranges().stream().map(ParameterRange::param).toList(),
                Json.object());
    }

    /** The worse end of each figure, and then both ends if the figures are ranges. */
    private static ObjectNode figures(Trial trial) {
        ObjectNode node = figures(trial::value);
        if (trial.range(Measure.REJECTED).length > 1) {
            node.set("spread", figures(measure -> trial.range(measure)[0]));
            node.set("atOnce", figures(measure -> trial.range(measure)[1]));
        }
        return node;
    }

    private static ObjectNode figures(ToDoubleFunction<Measure> values) {
        ObjectNode node = Json.object();
        for (Measure measure : Measure.values()) {
            if (!Double.isNaN(values.applyAsDouble(measure))) {
                node.put(
                        CaseUtils.toCamelCase(fieldWords(measure), false, '_'),
                        number(measure, values.applyAsDouble(measure)));
            }
        }
        return node;
    }

    private static String fieldWords(Measure measure) {
        return measure.name().toLowerCase(Locale.ROOT) + (measure.isTime() ? "_ms" : "");
    }

    private static BigDecimal number(Measure measure, double value) {
        return measure.isTime() ? Json.millis((long) value) : number(value);
    }

    /** Ten decimals tell one request in the largest run from none. */
    private static BigDecimal number(double value) {
        return Json.rounded(value, 10);
    }
}
