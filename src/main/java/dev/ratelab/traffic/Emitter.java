package dev.ratelab.traffic;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Operation;
import dev.ratelab.model.field.Part;
import dev.ratelab.model.net.Origin;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A source that is ready to run. It does not change once the traffic is built, so all policies share it. */
public abstract sealed class Emitter permits PatternEmitter, LogEmitter {
    public final int firstCaller;
    public final int firstCall;
    final Source source;
    final List<Part.Stage> timeline;
    private final List<Retry> retries;
    private final boolean abusive;

    public Emitter(Source source, int firstCaller, int firstCall) {
        this.source = source;
        this.firstCaller = firstCaller;
        this.firstCall = firstCall;
        timeline = source.timeline();
        retries = timeline.stream()
                .map(stage -> new Source(stage.settings()).retry())
                .toList();
        abusive = timeline.get(0).settings().get(Source.ABUSIVE);
    }

    public final Source source() {
        return source;
    }

    /** The index of the timeline's stage that holds this instant. */
    final int stageAt(long nanos) {
        return Sorted.floorIndex(timeline, Part.Stage::fromNanos, nanos);
    }

    /** When the stage after this one begins, or never. */
    final long stageEndNanos(int stage) {
        return stage + 1 < timeline.size() ? timeline.get(stage + 1).fromNanos() : Durations.NEVER;
    }

    /** How a request is retried if its first attempt comes at this time. */
    public final Retry retryAt(long nanos) {
        return retries.get(stageAt(nanos));
    }

    final boolean everRetries() {
        return !retries.stream().allMatch(Retry.NEVER::equals);
    }

    public abstract int callers();

    public abstract List<Operation> operations();

    /** This and the next three methods take a caller's id minus {@link #firstCaller}. */
    public abstract int client(int index);

    public abstract Origin origin(int index);

    public abstract String tier(int index);

    boolean abusive(int index) {
        return abusive;
    }

    /** Every tier that its callers have. */
    public abstract Stream<String> tiers();

    /** Every cost that its requests can have. */
    public abstract IntStream costs();

    /** Just after the last request, or never if the source has no end of its own. */
    public abstract long endNanos();

    /** About how many open-loop requests come before this time. */
    public abstract double expected(long untilNanos);

    /** The open-loop requests before this time. Closed-loop users have none. */
    public abstract Optional<SourceCursor> feed(long untilNanos);
}
