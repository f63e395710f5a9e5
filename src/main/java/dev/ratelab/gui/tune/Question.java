package dev.ratelab.gui.tune;

import dev.ratelab.analysis.tune.study.DefaultRanges;
import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.ParameterRange;
import dev.ratelab.analysis.tune.study.RangeParser;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.gui.Run;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Scenario;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * What the Tune view has been asked, apart from the scenario.
 *
 * @param params the names of one or two parameters; empty for the limiter's usual ones
 * @param ranges by parameter name, as typed
 */
record Question(
        int policyIndex, int ruleIndex, List<String> params, Map<String, String> ranges, Goals goals, Measure colour) {
    static final Question FIRST =
            new Question(-1, 0, List.of(), Map.of(), new Goals(Settings.NONE).orDefault(), Measure.LEGITIMATE_REJECTED);

    Question about(int policy, int rule) {
        return new Question(policy, rule, List.of(), Map.of(), goals, colour);
    }

    Question varying(List<String> names) {
        return new Question(policyIndex, ruleIndex, names, ranges, goals, colour);
    }

    Question over(String param, String text) {
        Map<String, String> next = new HashMap<>(ranges);
        next.put(param, text);
        next.values().removeIf(String::isBlank);
        return new Question(policyIndex, ruleIndex, params, Map.copyOf(next), goals, colour);
    }

    Question with(Goals next) {
        return new Question(policyIndex, ruleIndex, params, ranges, next, colour);
    }

    Question with(Measure next) {
        return new Question(policyIndex, ruleIndex, params, ranges, goals, next);
    }

    /** The chosen rule while it exists, or else the first that is enforced. */
    TunedRule target(Scenario scenario) {
        List<Policy> all = scenario.allPolicies();
        if (policyIndex >= 0
                && policyIndex < all.size()
                && ruleIndex < all.get(policyIndex).rules().size()) {
            return new TunedRule(scenario, policyIndex, ruleIndex);
        }
        return subjects(scenario).stream()
                .filter(each -> !each.policy().hidden()
                        && !each.policy().activeRules().isEmpty()
                        && !each.rule().dryRun())
                .findFirst()
                .orElse(new TunedRule(scenario, 0, 0));
    }

    static List<TunedRule> subjects(Scenario scenario) {
        List<Policy> all = scenario.allPolicies();
        return IntStream.range(0, all.size())
                .boxed()
                .flatMap(policy -> IntStream.range(0, all.get(policy).rules().size())
                        .mapToObj(rule -> new TunedRule(scenario, policy, rule)))
                .toList();
    }

    /** The chosen parameters while the limiter has them. */
    List<Param<?>> params(Spec<Algorithm> limiter) {
        List<Param<?>> chosen = params.stream()
                .<Param<?>>flatMap(name -> limiter.type().params().stream()
                        .filter(param -> param.name().equals(name)))
                .toList();
        return chosen.isEmpty() || chosen.size() < params.size() ? DefaultRanges.params(limiter) : chosen;
    }

    /** Whether a measure means anything for this run. */
    static boolean applies(Measure measure, Run run) {
        return switch (measure) {
            case ABUSE_ADMITTED -> run.traffic().hasAbuse();
            case PROTECTED_REJECTED -> run.traffic().tiers().stream().anyMatch(tier -> !tier.isEmpty());
            case BACKEND_P99 -> run.scenario().settings().has(Scenario.BACKEND);
            default -> true;
        };
    }

    Study study(Run run) {
        TunedRule target = target(run.scenario());
        List<ParameterRange> ranges = params(target.limiter()).stream()
                .map(param -> InputException.within(
                        param.name(), () -> range(target.limiter(), param, this.ranges.getOrDefault(param.name(), ""))))
                .toList();
        return new Study(
                target,
                ranges,
                goals.measures().isEmpty() ? goals.orDefault() : goals,
                applies(colour, run) ? colour : Measure.REJECTED);
    }

    /** The window searches the map's settings and the round ones, so that its answer follows the map at once. */
    static ParameterRange range(Spec<Algorithm> limiter, Param<?> param, String text) {
        return (text.isBlank()
                        ? DefaultRanges.of(limiter, param, RangeParser.USUAL_STEPS)
                        : RangeParser.of(param, text, RangeParser.USUAL_STEPS))
                .coarse();
    }
}
