package dev.ratelab.analysis;

import dev.ratelab.limiter.Mechanism;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Gate;
import dev.ratelab.policy.Layer;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Scope;
import dev.ratelab.sim.Flight;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.Setup;
import dev.ratelab.sim.Simulation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * The one key whose state a lane draws: a client's, under one rule of the policy.
 *
 * @param probe the client's first attempt that meets the rule; empty if none does
 */
public record Focus(int client, int rule, Optional<Flight> probe) {
    public static Focus find(Setup setup, int client, int rule, Progress progress) {
        if (setup.policy().activeRules().isEmpty() || setup.traffic().clients() == 0) {
            return new Focus(client, rule, Optional.empty());
        }
        Scope scope = setup.bound().scopes().get(rule);
        if (scope.simple() && setup.policy().stores() == 1) {
            Flight any = new Flight();
            any.client = client;
            return new Focus(client, rule, Optional.of(any));
        }
        // The chosen client's first, or failing that anyone's, so that a rule for another tier still shows something.
        List<Flight> found = new ArrayList<>();
        Simulation simulation = new Simulation(setup);
        BooleanSupplier done = () -> !found.isEmpty() && found.get(0).client == client;
        simulation.observe(new Observer() {
            @Override
            public void arriving(Flight flight) {
                if ((found.isEmpty() || (flight.client == client && !done.getAsBoolean()))
                        && scope.key(flight) != Scope.OUTSIDE) {
                    found.add(0, flight.copy());
                }
            }
        });
        simulation.runUntil(done, progress);
        return new Focus(client, rule, found.stream().findFirst());
    }

    /** The rule that a lane shows unless another is chosen: the one that refused most, or the one its peak is held against. */
    public static int usualRule(Summary summary) {
        List<Summary.RuleCount> rules = summary.rules();
        int held = summary.ceiling().map(Policy.Ceiling::rule).orElse(0);
        return IntStream.range(0, rules.size())
                .boxed()
                .max(Comparator.comparingLong((Integer i) -> rules.get(i).refused())
                        .thenComparing(i -> i == held))
                .orElse(0);
    }

    public Optional<Mechanism> mechanism(Gate gate, long nowNanos) {
        return probe.map(flight -> {
            Layer layer = gate.layers().get(rule);
            return layer.limiter().mechanism(layer.slot(flight), nowNanos);
        });
    }

    /** Whose state it is, in words. */
    public Optional<String> describe(Setup setup) {
        return probe.map(flight -> Scope.describe(setup.policy().rules().get(rule), setup.traffic(), flight)
                + (setup.policy().stores() > 1 ? " · node " + (flight.node + 1) : ""));
    }
}
