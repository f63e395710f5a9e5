package dev.ratelab.analysis.worst;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.replay.LogRows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Turns the present traffic into a witness, where it got more through than the search did. */
final class WitnessRecorder {
    private final Policy given;
    private final ServedRequests achieved;
    private final Traffic traffic;
    private final Finding searched;
    private final ServedRequests.Peak peak;
    private final Progress progress;

    /** Replaces a secret name with a pseudonym that fits the same patterns of the policy. */
    private final UnaryOperator<String> pseudonyms;

    /** The traffic ran under the last settings of the given policy. The witness is checked against the policy with its changes. */
    WitnessRecorder(Policy given, ServedRequests achieved, Finding searched, Progress progress) {
        this.given = given;
        this.achieved = achieved;
        this.searched = searched;
        this.progress = progress;
        traffic = achieved.setup.traffic();
        peak = achieved.peak(searched.spanNanos());
        pseudonyms = Policy.pseudonyms(List.of(given));
    }

    /**
     * Records only the key's own requests if they reach the figure. Otherwise it records everyone's, because other
     * clients take turns on a cluster and fill shared queues. It is empty if no log can repeat the figure.
     */
    Optional<Finding> finding() {
        long lastChangeNanos = WorstCaseSearch.lastChangeNanos(given).orElse(0L);
        long[] shiftsNanos = LongStream.of(shiftToSamePhaseNanos(lastChangeNanos), lastChangeNanos)
                .distinct()
                .toArray();
        for (boolean alone : new boolean[] {true, false}) {
            for (long shiftNanos : shiftsNanos) {
                Optional<Finding> finding = replay(alone, shiftNanos);
                if (finding.isPresent()) {
                    return finding;
                }
            }
        }
        return Optional.empty();
    }

    private Optional<Finding> replay(boolean alone, long shiftNanos) {
        try {
            Witness witness = record(alone, shiftNanos);
            long admitted = witness.replay(given, achieved.setup.backend(), searched.spanNanos(), progress);
            // Without the others, the key may get even more.
            return admitted == peak.cost() || (alone && admitted > peak.cost())
                    ? Optional.of(new Finding(searched.spanNanos(), admitted, Finding.Certainty.BEST_FOUND, witness))
                    : Optional.empty();
        } catch (InputException tooLong) {
            return Optional.empty();
        }
    }

    /**
     * A witness counts from the default start. This shift gives the clock's windows the same phase as they had for the
     * traffic.
     */
    private long shiftToSamePhaseNanos(long leastNanos) {
        Stream<Long> windowsNanos = achieved.setup.policy().activeRules().stream()
                .flatMap(rule -> rule.limiter().settings().find(Algorithm.WINDOW).stream());
        long phaseNanos = traffic.startEpochNanos() - Traffic.epochNanos(Traffic.DEFAULT_START);
        return Witness.nextAtPhase(
                leastNanos, phaseNanos, Stream.concat(Stream.of(Durations.MILLISECOND), windowsNanos));
    }

    private Witness record(boolean alone, long shiftNanos) {
        Witness witness = Witness.recordedInPlaceOf(searched.witness().request());
        Map<Integer, LogRows.Caller> callers = new HashMap<>();
        Simulation simulation = new Simulation(achieved.setup);
        simulation.observe(new Observer() {
            @Override
            public void arriving(SimulatedAttempt attempt) {
                int key = achieved.keys.of(attempt);
                if (key == peak.key() || !alone) {
                    // A request that no limit meets still takes its turn on the balancer, but must not add to the peak.
                    witness.add(
                            attempt.timeNanos + shiftNanos,
                            key == WorstCaseKey.NONE ? 0 : attempt.cost,
                            callers.computeIfAbsent(attempt.caller, WitnessRecorder.this::caller),
                            traffic.operations().get(attempt.operation),
                            attempt.durationNanos);
                }
            }
        });
        simulation.run(progress);
        return witness;
    }

    private LogRows.Caller caller(int caller) {
        return new LogRows.Caller(
                traffic.clientName(traffic.client(caller), pseudonyms),
                traffic.origin(caller).toString(),
                traffic.tier(caller));
    }
}
