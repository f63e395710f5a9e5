package dev.ratelab.traffic;

import dev.ratelab.model.Operation;
import dev.ratelab.model.Origin;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A source made ready to run. It is immutable and shared by every policy; its callers are numbered from {@link #firstCaller}. */
public abstract sealed class Emitter permits PatternEmitter, LogEmitter {
    final Source source;
    public final int firstCaller;
    public final int firstCall;
    private final Retry retry;
    private final boolean abusive;

    public Emitter(Source source, int firstCaller, int firstCall) {
        this.source = source;
        this.firstCaller = firstCaller;
        this.firstCall = firstCall;
        retry = source.retry();
        abusive = source.settings().get(Source.ABUSIVE);
    }

    public final Source source() {
        return source;
    }

    public final Retry retry() {
        return retry;
    }

    final boolean abusive() {
        return abusive;
    }

    public abstract int callers();

    public abstract List<Operation> calls();

    /** These three take a caller's number within the source. */
    public abstract int client(int index);

    public abstract Origin origin(int index);

    public abstract String tier(int index);

    /** Every tier that its callers have. */
    public abstract Stream<String> tiers();

    /** Every cost that its requests can have. */
    public abstract IntStream costs();

    /** Just after the last request, or never if the source has no end of its own. */
    public abstract long endNanos();

    /** About how many open-loop requests come before this time. */
    public abstract double expected(long untilNanos);

    /** The open-loop requests before this time; empty for closed-loop users. */
    public abstract Optional<Feed> feed(long untilNanos);
}
