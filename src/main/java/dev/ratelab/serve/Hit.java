package dev.ratelab.serve;

import dev.ratelab.policy.LiveRequest;
import org.jspecify.annotations.Nullable;

/**
 * One real request, at a time counted from the server's first.
 *
 * @param shared what Redis made of it, where Redis decides
 */
record Hit(long nanos, LiveRequest visitor, @Nullable Shared shared) implements Journal.Entry {
    /** A verdict, and the rule that had least room afterwards, with that room and its reset; -1 where not known. */
    record Shared(long verdict, int rule, long remaining, long resetNanos) {
        static Shared unchecked(long verdict) {
            return new Shared(verdict, -1, -1, -1);
        }
    }
}
