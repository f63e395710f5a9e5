package dev.ratelab.analysis.tune.study;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Change;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.SettingsPath;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The rule that is tuned, in its scenario.
 *
 * @param policyIndex its place among all the scenario's policies, hidden ones included
 */
public record TunedRule(Scenario scenario, int policyIndex, int ruleIndex) {
    public Policy policy() {
        return scenario.allPolicies().get(policyIndex);
    }

    /** Every rule of the scenario, hidden policies included. */
    public static List<TunedRule> allIn(Scenario scenario) {
        List<TunedRule> all = new ArrayList<>();
        List<Policy> policies = scenario.allPolicies();
        for (int policy = 0; policy < policies.size(); policy++) {
            for (int rule = 0; rule < policies.get(policy).rules().size(); rule++) {
                all.add(new TunedRule(scenario, policy, rule));
            }
        }
        return all;
    }

    public boolean enforced() {
        return !policy().activeRules().isEmpty() && !rule().stages().stream().allMatch(Rule::dryRun);
    }

    /** Whether any rule of the policy changes during the run. */
    public boolean policyChanges() {
        return !policy().changeNanos().isEmpty();
    }

    /** When a change of the rule first replaces the starting value of this parameter, or drops it with the limiter's type. */
    public Optional<Long> overriddenNanos(Param<?> param) {
        List<Change> changes = rule().changes();
        List<Rule> stages = rule().stages();
        return IntStream.range(0, changes.size())
                .filter(i -> limiterEdits(changes.get(i)).anyMatch(param.name()::equals)
                        || stages.get(i + 1).limiter().type().params().stream()
                                .noneMatch(kept -> kept.name().equals(param.name())))
                .mapToObj(i -> changes.get(i).atNanos())
                .findFirst();
    }

    public boolean limiterChanges() {
        return rule().changes().stream()
                .flatMap(TunedRule::limiterEdits)
                .findAny()
                .isPresent();
    }

    private static Stream<String> limiterEdits(Change change) {
        return change.edits().stream()
                .filter(edit -> edit.parent().equals(Optional.of(Rule.LIMITER)))
                .map(edit -> edit.field().name());
    }

    public boolean hasBackend() {
        return scenario.settings().has(Scenario.BACKEND);
    }

    public Settings cluster() {
        return policy().settings().group(Policy.CLUSTER);
    }

    public Rule rule() {
        return policy().rules().get(ruleIndex);
    }

    public Spec<Algorithm> limiter() {
        return rule().limiter();
    }

    public String title() {
        return rule().title(ruleIndex);
    }

    public RunSetup setup(Traffic traffic) {
        return RunSetup.of(scenario, traffic, policy());
    }

    /** The same rule with another limiter at the start of the run. */
    public TunedRule with(Spec<Algorithm> limiter) {
        SettingsPath path = Scenario.ROOT.item(Scenario.POLICIES, policyIndex).item(Policy.RULES, ruleIndex);
        return new TunedRule(scenario.change(path, rule -> rule.with(Rule.LIMITER, limiter)), policyIndex, ruleIndex);
    }

    /** The rule with this name, or this number counted from 1; without either, the first. */
    public static TunedRule find(Scenario scenario, Optional<String> policyName, Optional<String> ruleName) {
        Policy policy = scenario.policy(policyName);
        List<String> names = IntStream.range(0, policy.rules().size())
                .mapToObj(i -> policy.rules().get(i).settings().find(Rule.NAME).orElse(Integer.toString(i + 1)))
                .toList();
        int rule = ruleName.map(name -> IntStream.range(0, names.size())
                        .filter(i -> names.get(i).equalsIgnoreCase(name) || name.equals(Integer.toString(i + 1)))
                        .findFirst()
                        .orElseThrow(() -> Words.unknown(Message.of("analysis.tune.study.rule"), name, names)))
                .orElse(0);
        return new TunedRule(scenario, scenario.allPolicies().indexOf(policy), rule);
    }
}
