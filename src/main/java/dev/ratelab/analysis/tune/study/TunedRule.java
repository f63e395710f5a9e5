package dev.ratelab.analysis.tune.study;

import dev.ratelab.analysis.tune.trial.ClockPhases;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The rule that is tuned, in its scenario.
 *
 * @param policyIndex among all the scenario's policies, hidden ones too
 */
public record TunedRule(Scenario scenario, int policyIndex, int ruleIndex) {
    public Policy policy() {
        return scenario.allPolicies().get(policyIndex);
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

    /** Whether an enforced rule of the policy has edges on the clock. */
    public boolean followsClock() {
        return policy().rules().stream().anyMatch(rule -> !rule.dryRun() && ClockPhases.followsClock(rule.limiter()));
    }

    /** The scenario with the rule's limiter replaced. */
    public Scenario with(Spec<Algorithm> limiter) {
        return scenario.change(
                Scenario.ROOT.item(Scenario.POLICIES, policyIndex).item(Policy.RULES, ruleIndex),
                rule -> rule.with(Rule.LIMITER, limiter));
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
                        .orElseThrow(() -> Words.unknown("rule", name, names)))
                .orElse(0);
        return new TunedRule(scenario, scenario.allPolicies().indexOf(policy), rule);
    }
}
