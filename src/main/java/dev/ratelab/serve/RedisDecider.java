package dev.ratelab.serve;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Keying;
import dev.ratelab.policy.LiveRequest;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.redis.RedisScript;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;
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

/** Keeps the state in Redis. Rules are matched and keyed here; one run of the script checks and charges them all. */
final class RedisDecider implements Limit {
    private static final long MICROSECOND = 1000;

    private record Shared(
            Policy policy,
            RedisScript script,
            List<Keying> keyings,
            List<String> prefixes,
            List<Headers.Terms> terms) {}

    private record Failed(Message reason, long nanoTime) {}

    private final Journal journal;
    private final ScheduledExecutorService timer;
    private final RedisConnection link;
    private final String namespace;
    private final long startEpochNanos;
    private final long timeoutNanos;
    private final boolean failsOpen;
    private final UnaryOperator<LiveRequest> disguise;
    private volatile Shared shared;
    private volatile @Nullable Failed failed;

    RedisDecider(
            Policy policy,
            ServeOptions options,
            long startEpochNanos,
            Journal journal,
            ScheduledExecutorService timer) {
        this.journal = journal;
        this.timer = timer;
        this.startEpochNanos = startEpochNanos;
        disguise = options.disguise(List.of());
        Settings settings = options.settings();
        namespace = settings.get(ServeOptions.REDIS_PREFIX);
        timeoutNanos = settings.get(ServeOptions.REDIS_TIMEOUT);
        failsOpen = settings.get(ServeOptions.REDIS_FAIL) == ServeOptions.Failure.OPEN;
        shared = share(policy, namespace, startEpochNanos);
        link = new RedisConnection(settings.get(ServeOptions.REDIS), timeoutNanos, shared.script());
    }

    private static Shared share(Policy given, String namespace, long startEpochNanos) {
        // The servers that share this Redis are the cluster.
        Policy policy = new Policy(given.settings().without(Policy.CLUSTER));
        RedisScript script = InputException.within(
                Message.of("serve.redis.cannotShare", Words.quote(policy.name())),
                () -> RedisScript.of(policy, startEpochNanos));
        List<Rule> rules = policy.activeRules();
        return new Shared(
                given,
                script,
                Keying.of(policy),
                IntStream.range(0, rules.size())
                        .mapToObj(i -> script.keyPrefix(namespace, i))
                        .toList(),
                rules.stream().map(rule -> new Headers.Terms(policy, rule)).toList());
    }

    @Override
    public void decide(LiveRequest request, Consumer<Answer> reply) {
        Shared now = shared;
        List<String> keys = new ArrayList<>();
        List<String> args = new ArrayList<>(List.of(Integer.toString(request.cost()), ""));
        LiveRequest disguised = disguise.apply(request);
        for (int i = 0; i < now.keyings().size(); i++) {
            if (now.keyings().get(i).meets(request)) {
                keys.add(now.prefixes().get(i) + now.keyings().get(i).keyIfMet(disguised));
                args.add(Integer.toString(i + 1));
            }
        }
        Message trouble = link.trouble();
        if (keys.isEmpty()) {
            record(request, Hit.Shared.unchecked(0));
            reply.accept(new Answer.Passed(0, 0, List.of()));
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
    private void ask(RedisConnection.ScriptCall call, Shared now, LiveRequest request, Consumer<Answer> reply) {
        Future<?> deadline = timer.schedule(
                () -> call.reply().completeExceptionally(new TimeoutException()), timeoutNanos, TimeUnit.NANOSECONDS);
        call.reply().whenComplete((result, failure) -> {
            deadline.cancel(false);
            if (failure == null) {
                reply.accept(answer(now, request, RedisScript.Reply.of(result)));
            } else {
                Message reason = link.describe(failure);
                failed = new Failed(reason, System.nanoTime());
                reply.accept(undecided(request, reason));
            }
        });
        link.submit(call);
    }

    private Answer answer(Shared now, LiveRequest request, RedisScript.Reply reply) {
        boolean refused = reply.delayMicros() < 0;
        long waitNanos = refused ? nanos(reply.retryAfterMicros()) : Durations.NEVER;
        List<Headers.Header> headers = reply.rule() <= 0
                ? Headers.withRetryAfter(waitNanos, List.of())
                : now.terms()
                        .get(reply.rule() - 1)
                        .headers(reply.remaining(), nanos(reply.resetMicros()), nanos(reply.nowMicros()), waitNanos);
        long verdict = refused ? Outcome.REFUSED : nanos(reply.delayMicros());
        record(request, new Hit.Shared(verdict, reply.rule() - 1, reply.remaining(), nanos(reply.resetMicros())));
        return refused ? new Answer.Refused(waitNanos, headers) : new Answer.Passed(verdict, verdict, headers);
    }

    private static long nanos(long micros) {
        return micros < 0 ? Durations.NEVER : micros * MICROSECOND;
    }

    private Answer undecided(LiveRequest request, Message reason) {
        record(request, Hit.Shared.unchecked(failsOpen ? 0 : Outcome.REFUSED));
        return new Answer.Undecided(reason, failsOpen);
    }

    private void record(LiveRequest request, Hit.Shared told) {
        synchronized (journal) {
            journal.add(new Hit(journal.arrivalNanos(), request, told));
        }
    }

    @Override
    public void change(List<Policy> policies) {
        Shared next = share(policies.get(0), namespace, startEpochNanos);
        synchronized (journal) {
            shared = next;
            journal.add(new Journal.Change(journal.nowNanos(), policies));
        }
    }

    @Override
    public Optional<Message> currentProblem() {
        return Optional.ofNullable(link.trouble())
                .or(() -> Optional.ofNullable(failed)
                        .filter(last -> System.nanoTime() - last.nanoTime() < RECENT_NANOS)
                        .map(Failed::reason))
                .map(reason -> failsOpen
                        ? Message.of("serve.redis.failsOpen", reason)
                        : Message.of("serve.redis.failsClosed", reason));
    }

    @Override
    public List<Message> storageNotes() {
        return shared.script().expiryNotes();
    }

    @Override
    public void close() {
        link.close();
    }
}
