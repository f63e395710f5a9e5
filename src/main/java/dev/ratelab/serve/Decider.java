package dev.ratelab.serve;

import dev.ratelab.model.Durations;
import dev.ratelab.policy.LiveRequest;
import dev.ratelab.policy.Policy;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Decides real requests by a policy, on the wall clock. The state is in memory or in Redis. Any thread may call it. */
interface Decider extends AutoCloseable {
    /** For how long a request that got no decision is reported as a problem. */
    long RECENT_NANOS = 2 * Durations.SECOND;

    /** Answers once, now or later, and never blocks. The policy's own changes count from the first request. */
    void decide(LiveRequest request, Consumer<ServerReply> reply);

    /** Serves the first of these from now on, with the rest as shadows. If it cannot, it throws and changes nothing. */
    void change(List<Policy> policies);

    /** What keeps it from deciding just now, in whole sentences. */
    Optional<Message> currentProblem();

    /** What the policy's author may not expect of this way of keeping the state. */
    default List<Message> storageNotes() {
        return List.of();
    }

    @Override
    void close();
}
