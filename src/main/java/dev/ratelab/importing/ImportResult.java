package dev.ratelab.importing;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import java.util.List;

/**
 * The result of an import.
 *
 * @param notes each setting about limits that was not understood or had to be assumed, with its line
 */
public record ImportResult(Message format, List<Policy> policies, List<Source> sources, List<Message> notes) {
    /** The import as a scenario. A scenario needs a policy, so imported traffic gets a token bucket to start from. */
    public Scenario scenario() {
        Algorithm bucket = new TokenBucket();
        Policy starter = Policy.of(bucket.title().english(), List.of(Rule.of(Spec.starter(bucket))));
        return Scenario.of(policies.isEmpty() ? List.of(starter) : policies).withSources(sources);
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
    public Scenario addTo(ScenarioFile file) {
        if (file.hasPolicies()) {
            return addTo(file.scenario());
        }
        return new ImportResult(format, List.of(), sources, notes)
                .addTo(file.scenario(scenario().allPolicies()));
    }

    /** The scenario with these policies, or these sources, in place of its own. */
    public Scenario replaceIn(Scenario scenario) {
        Settings own = scenario.settings();
        return policies.isEmpty()
                ? new Scenario(own.without(Scenario.DURATION)).withSources(sources)
                : new Scenario(own.without(Scenario.EXPECT).without(Scenario.DESCRIPTION)).withPolicies(policies);
    }

    /** For example, "nginx config: 1 policy with 3 rules". */
    public Message description() {
        long rules =
                policies.stream().mapToLong(policy -> policy.rules().size()).sum();
        return policies.isEmpty()
                ? Message.of("importing.notes.sources", format, sources.size())
                : Message.of("importing.notes.policies", format, policies.size(), rules);
    }
}
