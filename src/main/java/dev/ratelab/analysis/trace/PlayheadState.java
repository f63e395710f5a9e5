package dev.ratelab.analysis.trace;

import dev.ratelab.analysis.replay.Checkpoints;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.Simulation;
import java.util.Optional;
import java.util.function.Predicate;

/** A policy's real state at the playhead. A move forward continues the replay, and a move back restarts it. */
public final class PlayheadState {
    /** A lane at one instant. */
    public record Still(Optional<Mechanism> mechanism, int arrivals, long allowed, long delayed, long rejected) {
        public long count(Outcome outcome) {
            return switch (outcome) {
                case ALLOWED -> allowed;
                case DELAYED -> delayed;
                case REJECTED -> rejected;
            };
        }
    }

    private final Checkpoints checkpoints;
    private Simulation simulation;

    public PlayheadState(Checkpoints checkpoints) {
        this.checkpoints = checkpoints;
        simulation = new Simulation(checkpoints.setup());
    }

    /** The state once everything up to this time has happened, with at most this many attempts. */
    public Still at(long nanos, long mostArrivals, Focus focus, Progress progress) {
        Predicate<Simulation> early = each -> each.nowNanos() <= nanos && each.arrivals() <= mostArrivals;
        Optional<Simulation> checkpoint = checkpoints.last(early);
        // Copying a checkpoint pays only if it saves enough of the replay.
        Predicate<Simulation> saves = copy -> copy.arrivals() - simulation.arrivals() > copy.heapBytes() / 64;
        if (checkpoint.isPresent() && (!early.test(simulation) || saves.test(checkpoint.get()))) {
            simulation.copyFrom(checkpoint.get());
        } else if (!early.test(simulation)) {
            simulation = new Simulation(checkpoints.setup());
        }
        simulation.runUntil(nanos, mostArrivals, progress);
        long allowed = simulation.count(Outcome.ALLOWED);
        long delayed = simulation.count(Outcome.DELAYED);
        long rejected = simulation.count(Outcome.REJECTED);
        return new Still(
                focus.mechanism(simulation.runtime(), nanos), simulation.arrivals(), allowed, delayed, rejected);
    }
}
