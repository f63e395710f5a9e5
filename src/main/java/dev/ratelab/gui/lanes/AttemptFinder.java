package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.replay.Checkpoints;
import dev.ratelab.analysis.replay.Explainer;
import dev.ratelab.analysis.replay.Explanation;
import dev.ratelab.analysis.replay.Recording;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.SimulatedAttempt;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A way to find one attempt in a lane. It replays the run, so call it on a background thread. */
@FunctionalInterface
public interface AttemptFinder {
    Optional<Explanation> find(Checkpoints lane, Progress progress);

    /** Where a search begins: the ordinal of the first attempt that it may find. */
    @FunctionalInterface
    interface Start {
        int ordinal(Checkpoints lane, Progress progress);

        static Start at(int ordinal) {
            return (lane, progress) -> ordinal;
        }

        /** Starts after all attempts up to this time. At time zero it starts with the very first attempt. */
        static Start after(long nanos) {
            return (lane, progress) ->
                    nanos <= 0 ? 0 : lane.until(nanos, progress).arrivals();
        }
    }

    static AttemptFinder ordinal(int ordinal) {
        return (lane, progress) -> ordinal < 0 ? Optional.empty() : Explainer.ofOrdinal(lane, ordinal, progress);
    }

    static AttemptFinder request(int id, int attempt) {
        return (lane, progress) -> Explainer.ofRequest(lane, id, attempt, progress);
    }

    static AttemptFinder beside(Start start, int offset) {
        return (lane, progress) ->
                ordinal(start.ordinal(lane, progress) + offset).find(lane, progress);
    }

    static AttemptFinder nearest(long nanos) {
        return (lane, progress) -> {
            int next = lane.until(nanos, progress).arrivals();
            return IntStream.of(next - 1, next)
                    .mapToObj(each -> ordinal(each).find(lane, progress))
                    .flatMap(Optional::stream)
                    .min(Comparator.comparingLong(
                            found -> Math.abs(found.request().timeNanos() - nanos)));
        };
    }

    /** The first attempt at or after a time, of one client or of any. */
    static AttemptFinder firstFrom(long nanos, OptionalInt client) {
        return next(Start.after(nanos - 1), attempt -> client.orElse(attempt.client) == attempt.client);
    }

    private static AttemptFinder next(Start start, Predicate<SimulatedAttempt> test) {
        return (lane, progress) ->
                Explainer.ofNext(lane, lane.after(start.ordinal(lane, progress), progress), test, progress);
    }

    /** The next refused attempt, of one client or of any. After the last one it starts again from the beginning. */
    static AttemptFinder rejection(BitSet refused, OptionalInt client, Start start) {
        Function<Start, AttemptFinder> from = origin -> client.isPresent()
                ? next(origin, attempt -> attempt.client == client.getAsInt() && refused.get(attempt.ordinal))
                : (lane, progress) -> ordinal(refused.nextSetBit(origin.ordinal(lane, progress)))
                        .find(lane, progress);
        return (lane, progress) -> from.apply(start)
                .find(lane, progress)
                .or(() -> from.apply(Start.at(0)).find(lane, progress));
    }

    /** The next request whose first attempt some policies refuse and others do not, starting over past the last. */
    static AttemptFinder disagreement(List<Recording> policies, Start start) {
        return (lane, progress) -> IntStream.of(
                        lane.after(start.ordinal(lane, progress), progress).nextId(), 0)
                .flatMap(id -> Recording.nextDisagreement(policies, id).stream())
                .boxed()
                .findFirst()
                .flatMap(id -> request(id, 0).find(lane, progress));
    }
}
