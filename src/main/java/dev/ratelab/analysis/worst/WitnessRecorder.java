package dev.ratelab.analysis.worst;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.replay.LogRows;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** Turns the present traffic into a witness, where it got more through than the search did. */
final class WitnessRecorder {
    private final Achieved achieved;
    private final Traffic traffic;
    private final Finding searched;
    private final Achieved.Peak peak;
    private final Progress progress;

    /** A secret name gives way to a pseudonym that the policy's patterns match as they match the name. */
    private final UnaryOperator<String> pseudonyms;

    WitnessRecorder(Achieved achieved, Finding searched, Progress progress) {
        this.achieved = achieved;
        this.searched = searched;
        this.progress = progress;
        traffic = achieved.setup.traffic();
        peak = achieved.peak(searched.spanNanos());
        pseudonyms = Policy.pseudonyms(List.of(achieved.setup.policy()));
    }

    /**
     * The key's own requests if they are enough, or else everyone's, because others take turns on a cluster and fill
     * shared queues. It is empty if no log can repeat the figure.
     */
    Optional<Finding> finding() {
        for (boolean alone : new boolean[] {true, false}) {
            for (long shiftNanos :
                    LongStream.of(shiftToSamePhaseNanos(), 0).distinct().toArray()) {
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
            long admitted =
                    witness.replay(achieved.setup.policy(), achieved.setup.backend(), searched.spanNanos(), progress);
            // Without the others, the key may get even more.
            return admitted == peak.cost() || (alone && admitted > peak.cost())
                    ? Optional.of(new Finding(searched.spanNanos(), admitted, Finding.Certainty.BEST_FOUND, witness))
                    : Optional.empty();
        } catch (InputException tooLong) {
            return Optional.empty();
        }
    }

    /** A witness counts from the default start, so it waits until the clock's windows stand as they did for the traffic. */
    private long shiftToSamePhaseNanos() {
        List<Long> periodsNanos = new ArrayList<>(List.of(Durations.MILLISECOND));
        achieved.setup
                .policy()
                .activeRules()
                .forEach(
                        rule -> rule.limiter().settings().find(Algorithm.WINDOW).ifPresent(periodsNanos::add));
        BigInteger nanos = BigInteger.valueOf(traffic.startEpochNanos() - Traffic.epochNanos(Traffic.DEFAULT_START))
                .mod(FaultEffects.commonPeriodNanos(periodsNanos.stream()));
        return nanos.compareTo(BigInteger.valueOf(InputLimits.SIMULATED_NANOS / 2)) < 0 ? nanos.longValue() : 0;
    }

    private Witness record(boolean alone, long shiftNanos) {
        Witness witness = Witness.recordedInPlaceOf(searched.witness().request());
        Map<Integer, LogRows.Caller> callers = new HashMap<>();
        Simulation simulation = new Simulation(achieved.setup);
        simulation.observe(new Observer() {
            @Override
            public void arriving(SimulatedAttempt attempt) {
                long key = achieved.oneKey.of(attempt);
                if (key == peak.key() || !alone) {
                    // A request that no limit meets keeps its turn, but must not add to the peak.
                    witness.add(
                            attempt.timeNanos + shiftNanos,
                            key == WorstCaseKey.NONE ? 0 : attempt.cost,
                            callers.computeIfAbsent(attempt.caller, WitnessRecorder.this::caller),
                            traffic.calls().get(attempt.call),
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
