package dev.ratelab.policy;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.KeyModel;
import dev.ratelab.limiter.TextbookModels;
import dev.ratelab.limiter.concurrency.Concurrency;
import dev.ratelab.model.Durations;
import dev.ratelab.model.field.Spec;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** A whole policy on a list of requests, by brute force. It shares no code with the gate or the simulation. */
final class PolicyModel {
    record Row(
            int id,
            long nanos,
            String client,
            String ip,
            String tier,
            String path,
            long cost,
            int status,
            long takesNanos) {}

    /** A rule's meaning, stated apart from its JSON. */
    record Law(
            Spec<Algorithm> limiter,
            Predicate<Row> matches,
            Function<Row, String> key,
            boolean dryRun,
            Predicate<Integer> refundsStatus) {
        boolean lends() {
            return limiter.type() instanceof Concurrency;
        }

        long queue() {
            return lends() && !dryRun ? limiter.settings().get(Concurrency.QUEUE) : 0;
        }

        boolean newestFirst() {
            return limiter.settings().get(Concurrency.ORDER) == Concurrency.Order.NEWEST;
        }
    }

    /** One key of one rule on one node. It keeps every call, so that looking ahead can start from a fresh model. */
    private static final class Key {
        final Law law;
        final List<Consumer<KeyModel>> calls = new ArrayList<>();
        final Deque<Request> waiting = new ArrayDeque<>();

        Key(Law law) {
            this.law = law;
        }

        KeyModel replay() {
            KeyModel model = TextbookModels.of(law.limiter(), Traffic.epochNanos(Traffic.DEFAULT_START));
            calls.forEach(call -> call.accept(model));
            return model;
        }

        boolean hasRoom(long nanos, long cost) {
            return (waiting.isEmpty() || law.newestFirst()) && replay().hasRoom(nanos, cost);
        }

        long charge(long nanos, long cost) {
            long waitNanos = replay().charge(nanos, cost);
            calls.add(model -> model.charge(nanos, cost));
            return waitNanos;
        }
    }

    /** What became of a row. */
    static final class Request {
        final Row row;
        long verdict;
        OptionalLong remaining = OptionalLong.empty();

        /** For a refusal on arrival, the wait until it would pass, if there is one. */
        OptionalLong retryAfterNanos = OptionalLong.empty();

        boolean pushedOut;
        private final List<Key> enforced = new ArrayList<>();
        private final List<Key> charged = new ArrayList<>();

        Request(Row row) {
            this.row = row;
        }

        long servedNanos() {
            return row.nanos() + verdict;
        }

        private long doneNanos() {
            return servedNanos() + row.takesNanos();
        }
    }

    final List<Request> requests = new ArrayList<>();
    final long[] matched;
    final long[] hadNoRoom;

    private final List<Law> laws;
    private final Map<List<Object>, Key> keys = new HashMap<>();

    /** In the order of admission. */
    private final List<Request> running = new ArrayList<>();

    PolicyModel(List<Law> laws, Predicate<Row> allowed, int nodes, List<Row> rows) {
        this.laws = laws;
        matched = new long[laws.size()];
        hadNoRoom = new long[laws.size()];
        for (Row row : rows) {
            finishUpTo(row.nanos());
            List<Key> met = laws.stream()
                    .filter(law -> !allowed.test(row) && law.matches().test(row))
                    .map(law -> keys.computeIfAbsent(
                            List.of(index(law), row.id() % nodes, law.key().apply(row)), unused -> new Key(law)))
                    .toList();
            arrive(new Request(row), met);
        }
        finishUpTo(Long.MAX_VALUE);
    }

    private int index(Law law) {
        return laws.indexOf(law);
    }

    private void arrive(Request request, List<Key> met) {
        requests.add(request);
        long now = request.row.nanos();
        long cost = request.row.cost();
        List<Key> full = new ArrayList<>();
        Key queue = null;
        for (Key key : met) {
            key.calls.add(model -> model.hasRoom(now, cost));
            matched[index(key.law)]++;
            if (!key.law.dryRun()) {
                request.enforced.add(key);
            }
            if (key.hasRoom(now, cost)) {
                continue;
            }
            if (key.law.queue() > (key.law.newestFirst() ? 0 : key.waiting.size())
                    && cost <= key.law.limiter().settings().get(Concurrency.PERMITS)) {
                queue = key;
            } else {
                full.add(key);
                hadNoRoom[index(key.law)]++;
            }
        }
        boolean refused = full.stream().anyMatch(key -> !key.law.dryRun());
        for (Key key : met) {
            if (refused || full.contains(key)) {
                key.calls.add(model -> model.refuse(now, cost, !full.contains(key)));
                if (key.law.limiter().settings().get(Algorithm.COUNT_REJECTED)) {
                    request.charged.add(key);
                }
            } else if (key == queue) {
                key.waiting.addLast(request);
            } else {
                long waitNanos = key.charge(now, cost);
                request.verdict = Math.max(request.verdict, key.law.dryRun() ? 0 : waitNanos);
                request.charged.add(key);
            }
        }
        request.remaining = request.enforced.stream()
                .mapToLong(key -> LongStream.iterate(1, more -> key.hasRoom(now, more), more -> more + 1)
                        .count())
                .min();
        if (refused) {
            request.verdict = -1;
            request.retryAfterNanos = shortestWait(request);
            respond(request, now, 429);
        } else if (queue == null) {
            running.add(request);
        } else if (queue.waiting.size() > queue.law.queue()) {
            Request oldest = queue.waiting.removeFirst();
            oldest.verdict = -1;
            oldest.pushedOut = true;
            hadNoRoom[index(queue.law)]++;
            respond(oldest, now, 429);
        }
    }

    private static OptionalLong shortestWait(Request request) {
        LongPredicate passes = wait ->
                request.enforced.stream().allMatch(key -> key.hasRoom(request.row.nanos() + wait, request.row.cost()));
        long fails = 0;
        long passing = Durations.HOUR;
        if (!passes.test(passing)) {
            return OptionalLong.empty();
        }
        while (passing - fails > 1) {
            long middle = (fails + passing) / 2;
            if (passes.test(middle)) {
                passing = middle;
            } else {
                fails = middle;
            }
        }
        return OptionalLong.of(passing);
    }

    private void finishUpTo(long nanos) {
        while (running.stream().anyMatch(request -> request.doneNanos() <= nanos)) {
            Request first = Collections.min(running, Comparator.comparingLong(Request::doneNanos));
            running.remove(first);
            respond(first, first.doneNanos(), first.row.status());
        }
    }

    private void respond(Request request, long now, int status) {
        for (Key key : request.charged) {
            if (key.law.lends() || key.law.refundsStatus().test(status)) {
                key.calls.add(model -> model.refund(now, request.row.cost(), request.row.nanos()));
            }
            while (!key.waiting.isEmpty()) {
                Request next = key.law.newestFirst() ? key.waiting.getLast() : key.waiting.getFirst();
                if (!key.replay().hasRoom(now, next.row.cost())) {
                    break;
                }
                key.waiting.remove(next);
                key.charge(now, next.row.cost());
                next.charged.add(key);
                next.verdict = Math.max(next.verdict, now - next.row.nanos());
                running.add(next);
            }
        }
    }

    /** The most cost served in any half-open span, to one group. */
    long peak(long spanNanos, Function<Row, String> group) {
        List<Request> served =
                requests.stream().filter(each -> each.verdict >= 0).toList();
        return served.stream()
                .mapToLong(first -> served.stream()
                        .filter(each -> group.apply(each.row).equals(group.apply(first.row))
                                && each.servedNanos() >= first.servedNanos()
                                && each.servedNanos() < first.servedNanos() + spanNanos)
                        .mapToLong(each -> each.row.cost())
                        .sum())
                .max()
                .orElse(0);
    }
}
