package dev.ratelab.serve;

import dev.ratelab.model.Durations;
import dev.ratelab.policy.LiveRequest;
import dev.ratelab.policy.Policy;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A policy on the wall clock, with its state in memory or in Redis. Any thread may call it. */
interface Limit extends AutoCloseable {
    /** For how long a request that got no decision is reported as a problem. */
    long RECENT_NANOS = 2 * Durations.SECOND;

    /** Answers once, now or later, and never blocks. */
    void decide(LiveRequest visitor, Consumer<Answer> reply);

    /** Serves the first of these from now on; the rest are its shadows. Throws, and changes nothing, if it cannot. */
    void change(List<Policy> policies);

    /** What keeps it from deciding just now. */
    Optional<String> problem();

    /** Where it does something other than the policy's author may expect. */
    List<String> notes();

    @Override
    void close();
}
