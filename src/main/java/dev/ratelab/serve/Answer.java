package dev.ratelab.serve;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.policy.Headers;
import java.util.List;

/** What a request is told. */
sealed interface Answer {
    /** A 200. The delay is the whole wait that the limiter imposed, of which this much is still to come. */
    record Passed(long delayNanos, long holdNanos, List<Headers.Header> headers) implements Answer {}

    /** A 429. The wait may be {@link Limiter#UNKNOWN} or never. */
    record Refused(long waitNanos, List<Headers.Header> headers) implements Answer {}

    /** No decision could be made: a 503, or where the server fails open a 200. */
    record Undecided(String reason, boolean passes) implements Answer {}
}
