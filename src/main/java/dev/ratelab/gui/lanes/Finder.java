package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.Checkpoints;
import dev.ratelab.analysis.Explainer;
import dev.ratelab.analysis.Explanation;
import dev.ratelab.analysis.Recording;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A way to find one attempt in a lane. It replays, and so belongs off the application thread. */
@FunctionalInterface
public interface Finder {
    Optional<Explanation> find(Checkpoints lane, Progress progress);

    /** Where a search begins: the ordinal of the first attempt that it may find. */
    @FunctionalInterface
    interface Start {
        int ordinal(Checkpoints lane, Progress progress);

        static Start at(int ordinal) {
            return (lane, progress) -> ordinal;
        }

        /** At time zero nothing has been stepped through yet, not even what arrives then. */
        static Start after(long nanos) {
            return (lane, progress) ->
                    nanos <= 0 ? 0 : lane.until(nanos, progress).arrivals();
        }
    }

    static Finder ordinal(int ordinal) {
        return (lane, progress) -> ordinal < 0 ? Optional.empty() : Explainer.ofOrdinal(lane, ordinal, progress);
    }

    static Finder request(int id, int attempt) {
        return (lane, progress) -> Explainer.ofRequest(lane, id, attempt, progress);
    }

    static Finder beside(Start start, int offset) {
        return (lane, progress) ->
                ordinal(start.ordinal(lane, progress) + offset).find(lane, progress);
    }

    static Finder nearest(long nanos) {
        return (lane, progress) -> {
            int next = lane.until(nanos, progress).arrivals();
            return IntStream.of(next - 1, next)
                    .mapToObj(each -> ordinal(each).find(lane, progress))
                    .flatMap(Optional::stream)
                    .min(Comparator.comparingLong(
                            found -> Math.abs(found.request().timeNanos() - nanos)));
        };
    }

    /** The next attempt that passes a test. */
    static Finder next(Start start, Predicate<SimulatedAttempt> test) {
        return (lane, progress) -> {
            Simulation simulation = lane.after(start.ordinal(lane, progress), progress);
            int[] found = {-1};
            simulation.observe(new dev.ratelab.sim.Observer() {
                @Override
                public void arriving(SimulatedAttempt flight) {
                    found[0] = found[0] < 0 && test.test(flight) ? flight.ordinal : found[0];
                }
            });
            simulation.runUntil(() -> found[0] >= 0, progress);
            return ordinal(found[0]).find(lane, progress);
        };
    }

    /** The next refused attempt, of one client or of any. Past the last it starts over, as a search does. */
    static Finder rejection(BitSet refused, OptionalInt client, Start start) {
        Function<Start, Finder> from = origin -> client.isPresent()
                ? next(origin, flight -> flight.client == client.getAsInt() && refused.get(flight.ordinal))
                : (lane, progress) -> ordinal(refused.nextSetBit(origin.ordinal(lane, progress)))
                        .find(lane, progress);
        return (lane, progress) -> from.apply(start)
                .find(lane, progress)
                .or(() -> from.apply(Start.at(0)).find(lane, progress));
    }

    /** The next request whose first attempt some policies refuse and others do not, starting over past the last. */
    static Finder disagreement(List<Recording> policies, Start start) {
        return (lane, progress) -> IntStream.of(
                        lane.after(start.ordinal(lane, progress), progress).nextId(), 0)
                .flatMap(id -> Recording.nextDisagreement(policies, id).stream())
                .boxed()
                .findFirst()
                .flatMap(id -> request(id, 0).find(lane, progress));
    }
}
