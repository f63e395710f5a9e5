package dev.ratelab.serve;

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
import dev.ratelab.text.Message;
import java.util.ArrayList;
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
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Keeps the state in Redis. Rules are matched and keyed here, and one run of the script checks and charges them all. */
final class RedisDecider implements Decider {
    private static final long MICROSECOND = 1000;

    /** The policy as it is just now, with what each request needs of it. */
    private record Served(
            Policy policy, RedisScript script, List<RuleKeys> keys, List<String> prefixes, List<Headers.Terms> terms) {}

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

    RedisDecider(
            Policy policy,
            ServeOptions options,
            long startEpochNanos,
            RequestJournal journal,
            ScheduledExecutorService timer) {
        this.journal = journal;
        this.timer = timer;
        this.startEpochNanos = startEpochNanos;
        disguise = options.disguise(List.of());
        Settings settings = options.settings();
        namespace = settings.get(ServeOptions.REDIS_PREFIX);
        timeoutNanos = settings.get(ServeOptions.REDIS_TIMEOUT);
        failsOpen = settings.get(ServeOptions.REDIS_FAIL) == ServeOptions.Failure.OPEN;
        served = prepare(policy.at(0));
        upcoming = checkedChangesAfter(policy, 0);
        hasUpcoming = !upcoming.isEmpty();
        connection = new RedisConnection(settings.get(ServeOptions.REDIS), timeoutNanos, served.script());
    }

    private Served prepare(Policy given) {
        // The servers that share this Redis are the cluster.
        Policy policy = new Policy(given.settings().without(Policy.CLUSTER));
        RedisScript script = InputException.within(
                Message.of("serve.redis.cannotShare", Words.quote(policy.name())),
                () -> RedisScript.of(policy, startEpochNanos));
        List<Rule> rules = policy.activeRules();
        return new Served(
                policy,
                script,
                RuleKeys.of(policy),
                IntStream.range(0, rules.size())
                        .mapToObj(i -> script.keyPrefix(namespace, i))
                        .toList(),
                rules.stream().map(rule -> new Headers.Terms(policy, rule)).toList());
    }

    /** Refuses now a change that Redis could not follow later. */
    private NavigableMap<Long, Policy> checkedChangesAfter(Policy policy, long nanos) {
        NavigableMap<Long, Policy> changes = policy.timeline().tailMap(nanos, false);
        changes.forEach((atNanos, changed) -> InputException.within(
                Message.of("serve.redis.changeAt", Durations.label(atNanos)), () -> prepare(changed)));
        return changes;
    }

    @Override
    public void decide(LiveRequest request, Consumer<ServerReply> reply) {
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
            if (now.keys().get(i).appliesTo(request)) {
                keys.add(now.prefixes().get(i) + now.keys().get(i).keyIfApplies(disguised));
                args.add(Integer.toString(i + 1));
            }
        }
        args.add(namespace + ":");
        Message trouble = connection.trouble();
        if (keys.isEmpty()) {
            record(request, RecordedRequest.Shared.unchecked(0));
            reply.accept(new ServerReply.Passed(0, 0, List.of()));
        } else if (trouble != null) {
            reply.accept(undecided(request, trouble));
        } else {
            ask(
                    new RedisConnection.ScriptCall(now.script(), keys, args, new CompletableFuture<>()),
                    now,
                    request,
                    reply);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are handled.
    private void ask(RedisConnection.ScriptCall call, Served now, LiveRequest request, Consumer<ServerReply> reply) {
        Future<?> deadline = timer.schedule(
                () -> call.reply().completeExceptionally(new TimeoutException()), timeoutNanos, TimeUnit.NANOSECONDS);
        call.reply().whenComplete((result, failure) -> {
            deadline.cancel(false);
            if (failure == null) {
                reply.accept(answer(now, request, RedisScript.Reply.of(result)));
            } else {
                Message reason = connection.describe(failure);
                lastFailure = new Failure(reason, System.nanoTime());
                reply.accept(undecided(request, reason));
            }
        });
        connection.submit(call);
    }

    private ServerReply answer(Served now, LiveRequest request, RedisScript.Reply reply) {
        boolean rejected = reply.delayMicros() < 0;
        long waitNanos = rejected ? nanos(reply.retryAfterMicros()) : Durations.NEVER;
        List<Headers.Header> headers = reply.rule() <= 0
                ? Headers.withRetryAfter(waitNanos, List.of())
                : now.terms()
                        .get(reply.rule() - 1)
                        .headers(reply.remaining(), nanos(reply.resetMicros()), nanos(reply.nowMicros()), waitNanos);
        long verdict = rejected ? Outcome.REFUSED : nanos(reply.delayMicros());
        record(
                request,
                new RecordedRequest.Shared(verdict, reply.rule() - 1, reply.remaining(), nanos(reply.resetMicros())));
        return rejected
                ? new ServerReply.Refused(waitNanos, headers)
                : new ServerReply.Passed(verdict, verdict, headers);
    }

    private static long nanos(long micros) {
        return micros < 0 ? Durations.NEVER : micros * MICROSECOND;
    }

    private ServerReply undecided(LiveRequest request, Message reason) {
        record(request, RecordedRequest.Shared.unchecked(failsOpen ? 0 : Outcome.REFUSED));
        return new ServerReply.Undecided(reason, failsOpen);
    }

    private void record(LiveRequest request, RecordedRequest.Shared decided) {
        synchronized (journal) {
            journal.add(new RecordedRequest(journal.arrivalNanos(), request, decided));
        }
    }

    @Override
    public void change(List<Policy> policies) {
        synchronized (journal) {
            applyDueChanges();
            long nowNanos = journal.nowNanos();
            Served next = prepare(policies.get(0).at(nowNanos));
            upcoming = checkedChangesAfter(policies.get(0), nowNanos);
            switchTo(
                    next,
                    RuleMatching.predecessors(
                            served.policy().activeRules(), next.policy().activeRules()),
                    0);
            nextChange.cancel(false);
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
                int[] predecessors = IntStream.range(0, next.keys().size())
                        .map(i -> next.keys()
                                        .get(i)
                                        .scheme()
                                        .equals(served.keys().get(i).scheme())
                                ? i
                                : RuleMatching.NEW)
                        .toArray();
                switchTo(next, predecessors, nowNanos - due.getKey());
                nextChange.cancel(false);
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
    }

    @Override
    public Optional<Message> currentProblem() {
        return Optional.ofNullable(connection.trouble())
                .or(() -> Optional.ofNullable(lastFailure)
                        .filter(last -> System.nanoTime() - last.nanoTime() < RECENT_NANOS)
                        .map(Failure::reason))
                .map(reason -> Message.of(failsOpen ? "serve.redis.failsOpen" : "serve.redis.failsClosed", reason));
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
