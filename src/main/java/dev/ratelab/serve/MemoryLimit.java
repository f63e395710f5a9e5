package dev.ratelab.serve;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.LiveRequest;
import dev.ratelab.policy.Policy;
import dev.ratelab.runtime.LiveAttempt;
import dev.ratelab.runtime.LiveRuntime;
import dev.ratelab.runtime.PolicyRuntime;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps the state in this process. One lock, the journal's, orders all decisions. */
final class MemoryLimit implements Limit {
    private final Journal journal;
    private final ServeOptions options;
    private final long seed;
    private final ScheduledExecutorService timer;
    private final Answer.Undecided crowded;
    private Policy policy;

    /** Made at the first request, which is its time zero. */
    private @Nullable LiveRuntime runtime;

    private long wakeNanos = Durations.NEVER;
    private long crowdedUntilNanos;

    MemoryLimit(Policy policy, ServeOptions options, long seed, Journal journal, ScheduledExecutorService timer) {
        this.policy = policy;
        this.options = options;
        this.seed = seed;
        this.journal = journal;
        this.timer = timer;
        crowded = new Answer.Undecided(
                "a rule already holds its most of " + Words.count(options.maxKeys(), "key")
                        + ", and forgetting one now would hand out extra quota",
                false);
        // A rehearsal, so that the first real requests do not queue behind the loading of classes.
        LiveRuntime rehearsal = newRuntime(0);
        rehearsal.offer(LiveRequest.NOBODY, 0, new Asker(rehearsal, answer -> {}));
    }

    private LiveRuntime newRuntime(long startEpochNanos) {
        return new LiveRuntime(
                policy, new LiveRuntime.Options(options.maxKeys(), options.workNanos(), startEpochNanos, seed));
    }

    /** Keeps an answer until the lock is let go, or passes on one that comes later. */
    private final class Asker implements LiveRuntime.Listener {
        private final PolicyRuntime by;
        private final Consumer<Answer> reply;
        private @Nullable Answer answer;
        private boolean queued;

        Asker(LiveRuntime live, Consumer<Answer> reply) {
            by = live.runtime();
            this.reply = reply;
        }

        @Override
        public void decided(LiveAttempt attempt, long verdict, long nowNanos) {
            boolean refused = verdict == Outcome.REFUSED;
            long waitNanos = refused ? by.retryAfterNanos(attempt, nowNanos) : Durations.NEVER;
            List<Headers.Header> headers = by.headers(attempt, nowNanos, waitNanos);
            long lateNanos = queued ? journal.nowNanos() - attempt.timeNanos : 0;
            Answer made = refused
                    ? new Answer.Refused(waitNanos, headers)
                    : new Answer.Passed(verdict, verdict - lateNanos, headers);
            if (queued) {
                timer.execute(() -> reply.accept(made));
            } else {
                answer = made;
            }
        }
    }

    @Override
    public void decide(LiveRequest visitor, Consumer<Answer> reply) {

        Answer answer;
        synchronized (journal) {
            long nowNanos = journal.arrivalNanos();
            if (runtime == null) {
                runtime = newRuntime(journal.startEpochNanos());
            }
            Asker asker = new Asker(runtime, reply);
            boolean taken = runtime.offer(visitor, nowNanos, asker);
            if (taken) {
                journal.add(new Hit(nowNanos, visitor, null));
            } else {
                crowdedUntilNanos = nowNanos + RECENT_NANOS;
            }
            answer = taken ? asker.answer : crowded;
            asker.queued = true;
            awaitTurn(runtime);
        }
        if (answer != null) {
            reply.accept(answer);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A wake that is no longer needed finds nothing due.
    private void awaitTurn(LiveRuntime live) {
        long nanos = live.nextVerdictNanos();
        if (nanos < wakeNanos) {
            wakeNanos = nanos;
            timer.schedule(() -> wake(nanos), nanos - journal.nowNanos(), TimeUnit.NANOSECONDS);
        }
    }

    private void wake(long dueNanos) {
        synchronized (journal) {
            if (runtime != null && dueNanos == wakeNanos) {
                wakeNanos = Durations.NEVER;
                runtime.advanceTo(journal.nowNanos());
                awaitTurn(runtime);
            }
        }
    }

    @Override
    public void change(List<Policy> policies) {
        synchronized (journal) {
            long nowNanos = journal.nowNanos();
            policy = policies.get(0);
            if (runtime != null) {
                runtime.change(policy, nowNanos);
                awaitTurn(runtime);
            }
            journal.add(new Journal.Change(nowNanos, policies));
        }
    }

    @Override
    public Optional<String> problem() {
        synchronized (journal) {
            return Optional.of(crowded.reason() + "; new keys get 503 until old ones recover, or max-keys is raised")
                    .filter(unused -> journal.nowNanos() < crowdedUntilNanos);
        }
    }

    @Override
    public List<String> notes() {
        synchronized (journal) {
            return policy.settings().has(Policy.CLUSTER)
                    ? List.of("the policy's cluster is simulated inside this one server")
                    : List.of();
        }
    }

    @Override
    public void close() {}
}
