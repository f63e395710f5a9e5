package dev.ratelab.serve;

import dev.ratelab.policy.Headers;
import dev.ratelab.text.Message;
import java.util.List;

/** What the server tells a request. */
sealed interface ServerReply {
    /**
     * A 200.
     *
     * @param delayNanos the whole wait that the limiter imposed
     * @param holdNanos the part of that wait which is still to come
     */
    record Passed(long delayNanos, long holdNanos, List<Headers.Header> headers) implements ServerReply {}

    /** A 429. The wait may be {@link Limiter#UNKNOWN} or never. */
    record Refused(long waitNanos, List<Headers.Header> headers) implements ServerReply {}

    /** No decision could be made. This is a 503, or a 200 if the server fails open. */
    record Undecided(Message reason, boolean passes) implements ServerReply {}
}
