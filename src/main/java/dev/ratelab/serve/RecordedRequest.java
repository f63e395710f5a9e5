package dev.ratelab.serve;

import dev.ratelab.policy.LiveRequest;
import org.jspecify.annotations.Nullable;

/**
 * One real request, at a time counted from the server's first request.
 *
 * @param shared what Redis decided, or null if the state is in memory
 */
record RecordedRequest(
        long nanos, LiveRequest request, @Nullable Shared shared) implements RequestJournal.Entry {
    /** A verdict, and the rule that had the least room after it, with that room and its reset. Unknowns are -1. */
    record Shared(long verdict, int rule, long remaining, long resetNanos) {
        static Shared unchecked(long verdict) {
            return new Shared(verdict, -1, -1, -1);
        }
    }
}
