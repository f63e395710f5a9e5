package dev.ratelab.serve;

import dev.ratelab.policy.LiveRequest;
import dev.ratelab.policy.Policy;
import dev.ratelab.runtime.Attempt;
import dev.ratelab.runtime.LiveAttempt;
import dev.ratelab.runtime.LiveRuntime;
import dev.ratelab.runtime.PolicyRuntime;
import org.jspecify.annotations.Nullable;

/** @deprecated Use {@link LiveRuntime}. */
@Deprecated
record LiveGate(LiveRuntime live) {
    interface Listener {
        void decided(LiveGate by, Visit visit, long verdict, long nowNanos);
    }

    static final class Visit extends Attempt {
        final LiveRequest visitor;
        final LiveAttempt attempt;

        Visit(LiveAttempt attempt) {
            this.attempt = attempt;
            visitor = attempt.request;
            copyFrom(attempt);
        }
    }

    LiveGate(Policy policy, ServeOptions options, long startEpochNanos, long seed) {
        this(new LiveRuntime(
                policy, new LiveRuntime.Options(options.maxKeys(), options.workNanos(), startEpochNanos, seed)));
    }

    Policy policy() {
        return live.runtime().policy();
    }

    PolicyRuntime gate() {
        return live.runtime();
    }

    LiveGate changedTo(Policy next, long nowNanos) {
        live.change(next, nowNanos);
        return this;
    }

    boolean offer(LiveRequest request, long nowNanos, Listener listener) {
        return live.offer(
                request, nowNanos, (attempt, verdict, at) -> listener.decided(this, new Visit(attempt), verdict, at));
    }

    void advanceTo(long nowNanos) {
        live.advanceTo(nowNanos);
    }

    @Nullable
    String key(int rule, LiveRequest request) {
        return live.key(rule, request);
    }

    int slot(int rule, String key, int node) {
        return live.slot(rule, key, node);
    }

    int keys() {
        return live.keys();
    }
}
