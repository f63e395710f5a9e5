package dev.ratelab.format.config;

import dev.ratelab.limiter.TokenBucket;
import dev.ratelab.model.Param;
import dev.ratelab.model.Part;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Spot;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Source;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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
        Settings withPolicies = add(
                scenario.settings(),
                Scenario.POLICIES,
                Policy.NAME,
                scenario.allPolicies().stream().map(Policy::name),
                policies.stream().map(Policy::settings));
        return new Scenario(Scenario.SECTION.checked(add(
                withPolicies,
                Scenario.TRAFFIC,
                Source.NAME,
                scenario.sources().stream().map(Source::name),
                sources.stream().map(Source::settings))));
    }

    /** The scenario with these policies, or these sources, in place of its own. */
    public Scenario replaceIn(Scenario scenario) {
        return policies.isEmpty()
                ? new Scenario(scenario.settings().without(Scenario.DURATION)).withSources(sources)
                : new Scenario(scenario.settings().without(Scenario.EXPECT).without(Scenario.DESCRIPTION))
                        .withPolicies(policies);
    }

    private static Settings add(
            Settings root, Part.Many part, Param<String> name, Stream<String> names, Stream<Settings> items) {
        List<String> taken = names.collect(Collectors.toList());
        return Spot.withItems(
                root,
                part,
                list -> items.forEach(item -> {
                    taken.add(Words.unique(item.get(name), taken));
                    list.add(item.with(name, taken.get(taken.size() - 1)));
                }));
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
