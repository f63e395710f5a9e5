package dev.ratelab.sim;

import dev.ratelab.model.InputException;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.runtime.BoundPolicy;
import dev.ratelab.traffic.Traffic;
import java.util.Optional;

/**
 * One policy, its traffic and its backend: all that a {@link Simulation} needs. Immutable.
 *
 * @param firstClosedLoopId closed-loop requests are numbered after all open-loop ones, whose ids are then the same in
 *     every policy
 */
public record RunSetup(Traffic traffic, BoundPolicy bound, Optional<Settings> backend, int firstClosedLoopId) {
    public static RunSetup of(Traffic traffic, Policy policy, Optional<Settings> backend) {
        Optional<String> log = traffic.logWithoutDurations();
        if (log.isPresent() && policy.activeRules().stream().anyMatch(Rule::lendsPermits)) {
            throw new InputException("the concurrency rule of " + Words.quote(policy.name())
                    + " needs to know how long requests take; add a duration_ms column to " + log.get());
        }
        if (log.isPresent() && backend.isPresent() && !backend.get().has(Backend.TIME)) {
            throw new InputException(
                    "the backend needs to know how long requests take; give it a time, or add a duration_ms column to "
                            + log.get());
        }
        BoundPolicy bound = BoundPolicy.of(
                policy, traffic, traffic.startEpochNanos(), traffic.recipe().seed());
        return new RunSetup(
                traffic, bound, backend, traffic.crowds().isEmpty() ? Integer.MAX_VALUE : countOpenLoop(traffic));
    }

    public static RunSetup of(Scenario scenario, Traffic traffic, Policy policy) {
        return of(traffic, policy, scenario.settings().find(Scenario.BACKEND));
    }

    private static int countOpenLoop(Traffic traffic) {
        int count = 0;
        for (RequestBlock block : traffic.blocks()) {
            count += block.size;
        }
        return count;
    }

    public Policy policy() {
        return bound.policy();
    }

    public RunSetup with(Policy other) {
        return of(traffic, other, backend);
    }

    /** The same policy at the other end of the range that a log of whole seconds leaves open. */
    public Optional<RunSetup> atOnce() {
        return traffic.atOnce().map(other -> of(other, policy(), backend));
    }
}
