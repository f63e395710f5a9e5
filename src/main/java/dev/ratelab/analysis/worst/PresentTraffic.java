package dev.ratelab.analysis.worst;

import dev.ratelab.model.Progress;
import dev.ratelab.policy.Policy;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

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
        return ends.stream()
                .map(end -> end.in(spansNanos, progress))
                .reduce(PresentTraffic::higher)
                .orElse(new long[0]);
    }

    static long[] higher(long[] some, long[] others) {
        return IntStream.range(0, some.length)
                .mapToLong(i -> Math.max(some[i], others[i]))
                .toArray();
    }

    /** The search's finding, or this traffic in its place if that gets more through. */
    Finding raise(Finding searched, Progress progress) {
        long spanNanos = searched.spanNanos();
        long floor = floorIn(spanNanos);
        if (!searched.bounded() || floor <= searched.admitted()) {
            return searched;
        }
        ServedRequests highest = Collections.max(ends, Comparator.comparingLong(end -> end.in(spanNanos)));
        return new WitnessRecorder(given, highest, searched, progress)
                .finding()
                .orElseGet(() -> new Finding(spanNanos, floor, Finding.Certainty.BEST_FOUND, searched.witness()));
    }

    /** The search's shortest time from the first to the last of this much cost, or this traffic's if that is shorter. */
    OptionalLong quickestNanos(OptionalLong searchedNanos, long cost) {
        long enoughNanos = searchedNanos.orElse(WorstCaseSearch.LONGEST_SPAN_NANOS);
        if (enoughNanos == 0 || floorIn(enoughNanos) < cost) {
            return searchedNanos;
        }
        long tooShortNanos = 0;
        while (enoughNanos - tooShortNanos > 1) {
            long middleNanos = (tooShortNanos + enoughNanos) >>> 1;
            if (floorIn(middleNanos) < cost) {
                tooShortNanos = middleNanos;
            } else {
                enoughNanos = middleNanos;
            }
        }
        return OptionalLong.of(tooShortNanos);
    }
}
