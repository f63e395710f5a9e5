package dev.ratelab.analysis.worst;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * The scenario's own traffic, run under the policy's last settings. No worst case may be lower than what it gets.
 *
 * @param given the policy with its changes
 * @param ends what the traffic gets at each of its {@link Traffic#ends}; empty if there is no traffic, or too much
 * @param withinMaxCost false if its requests cost more than the search was asked to assume
 * @param tooLarge whether it has too many requests to keep in memory
 */
record PresentTraffic(Policy given, List<ServedRequests> ends, boolean withinMaxCost, boolean tooLarge) {
    static final PresentTraffic NONE = new PresentTraffic(Policy.NO_LIMITER, List.of(), false, false);

    static PresentTraffic of(Scenario scenario, Traffic traffic, Policy policy, long maxCost, Progress progress) {
        if (traffic.expected() > ServedRequests.MOST_REQUESTS) {
            return new PresentTraffic(policy, List.of(), false, true);
        }
        List<ServedRequests> ends = traffic.ends().stream()
                .map(end -> new ServedRequests(RunSetup.of(scenario, end, policy.last()), progress))
                .toList();
        return new PresentTraffic(policy, ends, ServedRequests.largestCost(traffic) <= maxCost, false);
    }

    List<Long> in(long spanNanos) {
        return ends.stream().map(end -> end.in(spanNanos)).toList();
    }

    /** The least that the worst case can be. */
    long floorIn(long spanNanos) {
        return withinMaxCost ? Collections.max(in(spanNanos)) : 0;
    }

    /** The higher end's peak in each of these ascending spans; empty if there are no ends. */
    long[] curve(long[] spansNanos, Progress progress) {
        long[] most = new long[ends.isEmpty() ? 0 : spansNanos.length];
        for (ServedRequests end : ends) {
            long[] peaks = end.in(spansNanos, progress);
            Arrays.setAll(most, i -> Math.max(most[i], peaks[i]));
        }
        return most;
    }

    /**
     * The search's finding, or this traffic in its place if that gets more through. Its witness has only the key's own
     * requests if they reach the figure, and otherwise everyone's, because others take turns on a cluster and fill
     * shared queues. If no log can repeat the figure, the search's witness stays.
     */
    Finding raise(Finding searched, Progress progress) {
        long spanNanos = searched.spanNanos();
        long floor = floorIn(spanNanos);
        if (!searched.bounded() || floor <= searched.admitted()) {
            return searched;
        }
        ServedRequests highest = Collections.max(ends, Comparator.comparingLong(end -> end.in(spanNanos)));
        int key = highest.peak(spanNanos).key();
        for (boolean alone : new boolean[] {true, false}) {
            for (long shiftNanos : shiftsNanos(highest.setup.traffic())) {
                Optional<Finding> found = WorstCaseSearch.unlessTooLong(() -> {
                    Witness witness = new Witness(searched.witness().request(), true);
                    highest.record(witness, each -> each == key || !alone, shiftNanos, given, progress);
                    long admitted = witness.replay(given, highest.setup.backend(), spanNanos, progress);
                    return new Finding(spanNanos, admitted, Finding.Certainty.BEST_FOUND, witness);
                });
                // Without the others, the key may get even more.
                long admitted = found.map(Finding::admitted).orElse(0L);
                if (admitted == floor || (alone && admitted > floor)) {
                    return found.orElseThrow();
                }
            }
        }
        return new Finding(spanNanos, floor, Finding.Certainty.BEST_FOUND, searched.witness());
    }

    /** The shifts that move a witness past the last change. The first also keeps the phase of the clock's windows. */
    private Set<Long> shiftsNanos(Traffic traffic) {
        long leastNanos = FaultEffects.of(given).earliestNanos();
        List<Long> periodsNanos = new ArrayList<>(List.of(Durations.MILLISECOND));
        for (Rule rule : given.last().activeRules()) {
            rule.limiter().settings().find(Algorithm.WINDOW).ifPresent(periodsNanos::add);
        }
        long phaseNanos = traffic.startEpochNanos() - Traffic.epochNanos(Traffic.DEFAULT_START);
        return new LinkedHashSet<>(
                List.of(Witness.nextAtPhase(leastNanos, phaseNanos, periodsNanos.stream()), leastNanos));
    }

    /** The shortest time from the first to the last of this much cost, in the search or in this traffic. */
    OptionalLong quickestNanos(OptionalLong searchedNanos, long cost) {
        long enoughNanos = searchedNanos.orElse(WorstCaseSearch.LONGEST_SPAN_NANOS);
        if (enoughNanos == 0 || floorIn(enoughNanos) < cost) {
            return searchedNanos;
        }
        return OptionalLong.of(Bisection.lastPassing(0, enoughNanos, nanos -> floorIn(nanos) < cost));
    }
}
