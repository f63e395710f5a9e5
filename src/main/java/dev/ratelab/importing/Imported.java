package dev.ratelab.importing;

import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Source;
import java.nio.file.Path;
import java.util.List;

/**
 * What a config held.
 *
 * @param remarks what bears on limiting and was not understood or had to be assumed, each with its line
 */
public record Imported(String format, List<Policy> policies, List<Source> sources, List<String> remarks) {
    /** A policy file; or for traffic a scenario, which needs a policy and so gets a starter. */
    public Scenario scenario() {
        List<Policy> lanes = policies.isEmpty()
                ? List.of(Policy.of("Token bucket", List.of(Rule.of(Spec.starter(new TokenBucket())))))
                : policies;
        return Scenario.of(lanes).withSources(sources);
    }

    /** The scenario with these policies and sources added, under names that it does not have yet. */
    public Scenario addTo(Scenario scenario) {
        Scenario added = scenario;
        for (Policy policy : policies) {
            added = added.plus(policy);
        }
        for (Source source : sources) {
            added = added.plus(source);
        }
        return added;
    }

    /** The same for a scenario's file, which need not have any policies yet. */
    public Scenario addTo(Path file) {
        return ScenarioFile.hasPolicies(file)
                ? addTo(ScenarioFile.read(file))
                : new Imported(format, List.of(), sources, remarks)
                        .addTo(ScenarioFile.read(file, scenario().allPolicies()));
    }

    /** The scenario with these policies, or these sources, in place of its own. */
    public Scenario replaceIn(Scenario scenario) {
        return policies.isEmpty()
                ? new Scenario(scenario.settings().without(Scenario.DURATION)).withSources(sources)
                : new Scenario(scenario.settings().without(Scenario.EXPECT).without(Scenario.DESCRIPTION))
                        .withPolicies(policies);
    }

    /** "nginx config: 1 policy with 3 rules". */
    public String summary() {
        long rules =
                policies.stream().mapToLong(policy -> policy.rules().size()).sum();
        return format + ": "
                + (policies.isEmpty()
                        ? Words.count(sources.size(), "traffic source")
                        : (policies.size() == 1 ? "1 policy" : policies.size() + " policies") + " with "
                                + Words.count(rules, "rule"));
    }
}
