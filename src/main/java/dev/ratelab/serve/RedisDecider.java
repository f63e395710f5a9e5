package dev.ratelab.serve;

import dev.ratelab.limiter.store.StoreFaults;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.LiveRequest;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.policy.RuleKeys;
import dev.ratelab.policy.RuleMatching;
import dev.ratelab.redis.RedisEdit;
import dev.ratelab.redis.RedisScript;
import dev.ratelab.serve.RequestJournal.RedisReport;
import dev.ratelab.sim.Reply;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the state in Redis. Rules are matched and keyed here, and one run of the script checks and charges them all. */
final class RedisDecider implements Decider {
    private static final long MICROSECOND = 1000;

    /** The policy as it is just now, with what each request needs of it. */
    private record Served(Policy policy, RedisScript script, List<RuleKeys> keys, List<Headers.Terms> terms) {}

    private record Failure(Message reason, long nanoTime) {}

    private final RequestJournal journal;
    private final ScheduledExecutorService timer;
    private final RedisConnection connection;
    private final String namespace;
    private final long startEpochNanos;
    private final long timeoutNanos;
    private final boolean failsOpen;
    private final UnaryOperator<LiveRequest> disguise;
    private volatile Served served;
    private volatile @Nullable Failure lastFailure;

    /** The policy's own changes that are still to come. The journal's lock guards them and the timer for the next one. */
    private NavigableMap<Long, Policy> upcoming;

    private Future<?> nextChange = CompletableFuture.completedFuture(null);
    private volatile boolean hasUpcoming;

    RedisDecider(Policy policy, RateLimitServer.Context server, long startEpochNanos) {
        this.startEpochNanos = startEpochNanos;
        journal = server.journal();
        timer = server.timer();
        disguise = server.options().disguise(List.of());
        Settings settings = server.options().settings();
        namespace = settings.get(ServeOptions.REDIS_PREFIX);
        timeoutNanos = settings.get(ServeOptions.REDIS_TIMEOUT);
        failsOpen = settings.get(ServeOptions.REDIS_FAIL) == StoreFaults.Failure.OPEN;
        served = prepare(policy.at(0));
        upcoming = checkedChangesAfter(policy, 0);
        hasUpcoming = !upcoming.isEmpty();
        connection = new RedisConnection(settings.get(ServeOptions.REDIS), timeoutNanos, served.script());
    }

    private Served prepare(Policy given) {
        // The servers that share this Redis are the cluster.
        Policy policy = new Policy(given.settings().without(Policy.CLUSTER));
        Message place = Message.of("serve.redis.cannotShare", Words.quote(policy.name()));
        RedisScript script = InputException.within(place, () -> RedisScript.of(policy, startEpochNanos));
        Stream<Headers.Terms> terms = policy.activeRules().stream().map(rule -> new Headers.Terms(policy, rule));
        return new Served(policy, script, RuleKeys.of(policy), terms.toList());
    }

    /** Refuses now a change that Redis could not follow later. */
    private NavigableMap<Long, Policy> checkedChangesAfter(Policy policy, long nanos) {
        NavigableMap<Long, Policy> changes = policy.timeline().tailMap(nanos, false);
        changes.forEach((atNanos, changed) -> InputException.within(
                Message.of("serve.redis.changeAt", Durations.label(atNanos)), () -> prepare(changed)));
        return changes;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes of a call are handled.
    public void decide(LiveRequest request, Consumer<Reply> reply) {
        if (hasUpcoming) {
            // The first request starts the clock of the changes, and no request may overtake a late timer.
            journal.arrivalNanos();
            applyDueChanges();
        }
        Served now = served;
        List<String> keys = new ArrayList<>();
        List<String> args = new ArrayList<>(List.of(Integer.toString(request.cost()), ""));
        LiveRequest disguised = disguise.apply(request);
        for (int i = 0; i < now.keys().size(); i++) {
            RuleKeys rule = now.keys().get(i);
            if (rule.appliesTo(request)) {
                keys.add(now.script().keyPrefix(namespace, i) + rule.keyIfApplies(disguised));
                args.add(Integer.toString(i + 1));
            }
        }
        args.add(namespace + ":");
        Message trouble = connection.trouble();
        if (keys.isEmpty()) {
            journal.add(request, RedisReport.unchecked(0));
            reply.accept(new Passed(0, 0, List.of()));
        } else if (trouble != null) {
            reply.accept(undecided(request, trouble));
        } else {
            CompletableFuture<Object> result = new CompletableFuture<>();
            Future<?> deadline = timer.schedule(
                    () -> result.completeExceptionally(new TimeoutException()), timeoutNanos, TimeUnit.NANOSECONDS);
            result.whenComplete((numbers, failure) -> {
                deadline.cancel(false);
                reply.accept(failure == null ? answer(now, request, numbers) : failed(request, failure));
            });
            connection.submit(new RedisConnection.ScriptCall(now.script(), keys, args, result));
        }
    }

    private Reply failed(LiveRequest request, Throwable failure) {
        Message reason = connection.describe(failure);
        lastFailure = new Failure(reason, System.nanoTime());
        return undecided(request, reason);
    }

    private Reply answer(Served now, LiveRequest request, Object numbers) {
        RedisScript.Reply reply = RedisScript.Reply.of(numbers);
        boolean rejected = reply.delayMicros() < 0;
        long waitNanos = rejected ? nanos(reply.retryAfterMicros()) : Durations.NEVER;
        long verdict = rejected ? Outcome.REFUSED : nanos(reply.delayMicros());
        long resetNanos = nanos(reply.resetMicros());
        int rule = reply.rule() - 1;
        journal.add(request, new RedisReport(verdict, rule, reply.remaining(), resetNanos));
        List<Headers.Header> headers = rule < 0
                ? Headers.withRetryAfter(waitNanos, List.of())
                : now.terms().get(rule).headers(reply.remaining(), resetNanos, nanos(reply.nowMicros()), waitNanos);
        return rejected ? new Refused(waitNanos, headers) : new Passed(verdict, verdict, headers);
    }

    private static long nanos(long micros) {
        return micros < 0 ? Durations.NEVER : micros * MICROSECOND;
    }

    private Reply undecided(LiveRequest request, Message reason) {
        journal.add(request, RedisReport.unchecked(failsOpen ? 0 : Outcome.REFUSED));
        return new Undecided(reason, failsOpen);
    }

    @Override
    public void change(List<Policy> policies) {
        synchronized (journal) {
            applyDueChanges();
            long nowNanos = journal.nowNanos();
            Served next = prepare(policies.get(0).at(nowNanos));
            upcoming = checkedChangesAfter(policies.get(0), nowNanos);
            List<Rule> before = served.policy().activeRules();
            switchTo(next, RuleMatching.predecessors(before, next.policy().activeRules()), 0);
            applyDueChanges();
            journal.add(new RequestJournal.Change(nowNanos, policies));
        }
    }

    /** Applies the policy's own changes whose time has come, and sets the timer for the next one. */
    private void applyDueChanges() {
        synchronized (journal) {
            long nowNanos = journal.nowNanos();
            while (!upcoming.isEmpty() && upcoming.firstKey() <= nowNanos) {
                Map.Entry<Long, Policy> due = upcoming.pollFirstEntry();
                Served next = prepare(due.getValue());
                // A rule goes on with its own counts, unless the change gave it other keys.
                IntPredicate sameKeys =
                        i -> next.keys.get(i).scheme().equals(served.keys.get(i).scheme());
                int[] predecessors = new int[next.keys.size()];
                Arrays.setAll(predecessors, i -> sameKeys.test(i) ? i : RuleMatching.NEW);
                switchTo(next, predecessors, nowNanos - due.getKey());
            }
            hasUpcoming = !upcoming.isEmpty();
            boolean clockRuns = journal.startEpochNanos() != 0;
            if (hasUpcoming && clockRuns && nextChange.isDone()) {
                nextChange =
                        timer.schedule(this::applyDueChanges, upcoming.firstKey() - nowNanos, TimeUnit.NANOSECONDS);
            }
        }
    }

    private void switchTo(Served next, int[] predecessors, long lateNanos) {
        RedisEdit.between(served.script(), next.script(), predecessors, namespace)
                .ifPresent(edit -> connection.submit(edit, System.nanoTime() - lateNanos));
        served = next;
        nextChange.cancel(false);
    }

    @Override
    public Optional<Message> currentProblem() {
        Failure last = lastFailure;
        Message recent = last != null && System.nanoTime() - last.nanoTime() < RECENT_NANOS ? last.reason() : null;
        Optional<Message> reason = Optional.ofNullable(connection.trouble()).or(() -> Optional.ofNullable(recent));
        return reason.map(why -> Message.of(failsOpen ? "serve.redis.failsOpen" : "serve.redis.failsClosed", why));
    }

    @Override
    public List<Message> storageNotes() {
        return served.script().expiryNotes();
    }

    @Override
    public void close() {
        connection.close();
    }
}
