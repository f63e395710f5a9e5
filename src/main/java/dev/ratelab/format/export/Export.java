package dev.ratelab.format.export;

import dev.ratelab.model.Spot;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Scenario;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A policy as one target's config.
 *
 * @param model a policy that decides as the config does
 * @param notes what the config needs or leaves out, where that changes no decision
 */
public record Export(
        Target target,
        Policy policy,
        long startEpochNanos,
        String text,
        Policy model,
        List<Departure> departures,
        List<String> notes) {
    /** Whether the target has the policy's own rule, give or take rounding, costs and IPv6 grouping. */
    public boolean faithful() {
        return departures.stream().noneMatch(departure -> departure.when() == Departure.When.ALWAYS);
    }

    /** All that a user should know before using it, a sentence each. */
    public List<String> remarks() {
        List<String> remarks = new ArrayList<>(ownRemarks());
        if (!faithful()) {
            remarks.add("These have the policy's own rule: " + Targets.those(policy, startEpochNanos, Export::faithful)
                    + ".");
        }
        return remarks;
    }

    /** The remarks that the config's own heading does not hold. */
    public List<String> furtherRemarks() {
        List<String> all = remarks();
        return target.about().comment().isEmpty()
                ? all
                : all.subList(ownRemarks().size(), all.size());
    }

    List<String> ownRemarks() {
        return Stream.concat(
                        departures.stream()
                                .filter(departure -> departure.when() != Departure.When.RARELY)
                                .sorted(Comparator.comparing(Departure::when))
                                .map(Departure::sentence),
                        notes.stream())
                .toList();
    }

    /** The scenario with the model as one more lane. */
    public Scenario addLaneTo(Scenario scenario) {
        String name = Words.unique(
                model.name(), scenario.allPolicies().stream().map(Policy::name).toList());
        return scenario.change(
                Scenario.ROOT,
                root -> Spot.withItems(
                        root,
                        Scenario.POLICIES,
                        lanes -> lanes.add(model.settings().with(Policy.NAME, name))));
    }
}
