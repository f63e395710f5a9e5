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
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds and explains single attempts of a lane. It replays the run, so use it on a background thread. */
public record AttemptFinder(Checkpoints lane, Progress progress) {
    /** The ordinal of the first attempt after this time. At time zero it is that of the very first attempt. */
    int ordinalAfter(long nanos) {
        return nanos <= 0 ? 0 : lane.until(nanos, progress).arrivals();
    }

    Optional<Explanation> ordinal(int ordinal) {
        return ordinal < 0 ? Optional.empty() : Explainer.ofOrdinal(lane, ordinal, progress);
    }

    Optional<Explanation> request(int id, int attempt) {
        return Explainer.ofRequest(lane, id, attempt, progress);
    }

    public Optional<Explanation> nearest(long nanos) {
        int next = lane.until(nanos, progress).arrivals();
        Stream<Explanation> both = Stream.concat(ordinal(next - 1).stream(), ordinal(next).stream());
        return both.min(Comparator.comparingLong(each -> Math.abs(each.request().timeNanos() - nanos)));
    }

    /** The first attempt at or after a time, of one client or of any. */
    Optional<Explanation> firstFrom(long nanos, OptionalInt client) {
        return next(ordinalAfter(nanos - 1), attempt -> client.orElse(attempt.client) == attempt.client);
    }

    /** The next refused attempt, of one client or of any. After the last one it starts again from the beginning. */
    Optional<Explanation> rejection(int start, BitSet refused, OptionalInt client) {
        Optional<Explanation> found = client.isPresent()
                ? next(start, attempt -> attempt.client == client.getAsInt() && refused.get(attempt.ordinal))
                : ordinal(refused.nextSetBit(start));
        return found.isEmpty() && start > 0 ? rejection(0, refused, client) : found;
    }

    /** The next request whose first attempt some policies refuse and others do not. It also starts again at the end. */
    Optional<Explanation> disagreement(int start, List<Recording> policies) {
        int startId = lane.after(start, progress).nextId();
        OptionalInt next = Recording.nextDisagreement(policies, startId);
        OptionalInt id = next.isPresent() ? next : Recording.nextDisagreement(policies, 0);
        return id.isPresent() ? request(id.getAsInt(), 0) : Optional.empty();
    }

    private Optional<Explanation> next(int start, Predicate<SimulatedAttempt> test) {
        return Explainer.ofNext(lane, lane.after(start, progress), test, progress);
    }
}
