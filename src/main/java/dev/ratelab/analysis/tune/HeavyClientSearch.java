package dev.ratelab.analysis.tune;

import dev.ratelab.analysis.Summary;
import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.analysis.tune.trial.FirstAttempts;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Origin;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Rule;
import dev.ratelab.runtime.Attempt;
import dev.ratelab.runtime.BoundPolicy;
import dev.ratelab.runtime.KeyIndex;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.replay.Log;
import dev.ratelab.traffic.replay.LogRows;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Looks for a few clients that stand far above the rest, and tunes again without them to see whether that matters. */
final class HeavyClientSearch {
    private static final int MOST_CLIENTS = 50;

    /** A few are at most one client in this many. */
    private static final int FEW_IN = 5;

    /** How many times as busy as the next client the few must be, and how many times as tight the answer must get. */
    private static final int FACTOR = 2;

    /** A lead of fewer requests than this is chance. */
    private static final int LEAST_LEAD = 5;

    private final Study study;
    private final Traffic traffic;
    private final Progress progress;
    private final RunSetup setup;
    private final boolean byAddress;

    /** The tuned rule, keyed only by who sends. */
    private final Rule bySender;

    private final KeyIndex scope;

    /** Traffic that is marked abusive sets no answer, unless a goal counts its rejections. */
    private final BitSet ignoredCallers = new BitSet();

    HeavyClientSearch(Study study, Traffic traffic, Progress progress) {
        this.study = study;
        this.traffic = traffic;
        this.progress = progress;
        TunedRule target = study.target();
        setup = target.setup(traffic);
        byAddress = target.rule().keyedBy(Rule.Key.IP) && !target.rule().keyedBy(Rule.Key.CLIENT);
        bySender =
                new Rule(target.rule().settings().with(Rule.KEY, List.of(byAddress ? Rule.Key.IP : Rule.Key.CLIENT)));
        scope = BoundPolicy.of(target.policy().withRules(List.of(bySender)), traffic, 0, 0)
                .scopes()
                .get(0);
        if (traffic.hasAbuse() && !study.goals().settings().has(Goals.REJECTED)) {
            IntStream.range(0, traffic.callers()).filter(traffic::abusive).forEach(ignoredCallers::set);
        }
    }

    /** The optimum with everyone is empty if no setting meets the goals. */
    Optional<HeavyClients> find(Optional<Trial> best) {
        return Stream.of(study.goals().settings().get(Goals.HORIZON), Math.max(1, traffic.endNanos()), Durations.SECOND)
                .parallel()
                .map(this::outliers)
                .filter(keys -> !keys.isEmpty())
                .distinct()
                .toList()
                .stream()
                .flatMap(keys -> tuneWithout(keys, best).stream())
                .findFirst();
    }

    /** The keys above the last wide gap, when all are ranked by the most that they send in about this span. */
    private Set<Integer> outliers(long spanNanos) {
        int keys = (int) scope.keys();
        long[] lastNanos = new long[keys];
        float[] level = new float[keys];
        float[] peak = new float[keys];
        boolean countsCost = bySender.countsCost();
        LongSummaryStatistics costs = new LongSummaryStatistics();
        FirstAttempts.forEach(setup, progress, attempt -> {
            int key = (int) scope.key(attempt);
            if (key != KeyIndex.OUTSIDE && !ignoredCallers.get(attempt.caller)) {
                int cost = countsCost ? attempt.cost : 1;
                // At a steady rate, this settles at what one span holds. It needs no list of past requests.
                level[key] = level[key] / (1 + (float) (attempt.timeNanos - lastNanos[key]) / spanNanos) + cost;
                peak[key] = Math.max(peak[key], level[key]);
                lastNanos[key] = attempt.timeNanos;
                costs.accept(cost);
            }
        });
        int[] ranked = IntStream.range(0, keys).filter(key -> peak[key] > 0).toArray();
        IntArrays.stableSort(ranked, (a, b) -> Float.compare(peak[b], peak[a]));
        int few = Math.min(Math.min(MOST_CLIENTS, ranked.length - 1), Math.max(1, ranked.length / FEW_IN));
        while (few > 0
                && peak[ranked[few - 1]]
                        < Math.max(FACTOR * peak[ranked[few]], peak[ranked[few]] + LEAST_LEAD * costs.getAverage())) {
            few--;
        }
        return Arrays.stream(ranked).limit(Math.max(0, few)).boxed().collect(Collectors.toSet());
    }

    private Optional<HeavyClients> tuneWithout(Set<Integer> keys, Optional<Trial> best) {
        Evidence evidence = new Evidence(keys);
        FirstAttempts.forEach(setup, progress, evidence);
        try {
            return without(evidence.callers).flatMap(rest -> {
                Tuner tuner = new Tuner(study, rest, progress);
                return tuner.best()
                        .filter(other -> best.isEmpty()
                                || isMuchTighter(other.limiter(), best.get().limiter()))
                        .map(other -> new HeavyClients(evidence.clients(), tuner.advise(other)));
            });
        } catch (InputException unmeasured) {
            // The goals are about these very clients, so there is no answer without them.
            return Optional.empty();
        }
    }

    private boolean isMuchTighter(Spec<Algorithm> limiter, Spec<Algorithm> than) {
        Goals goals = study.goals();
        Stream<ToDoubleFunction<Rule>> sizes = Stream.of(
                rule -> (double) rule.gauge().full(),
                rule -> rule.stated().map(Rate::perNano).orElse(Double.NaN));
        return goals.allowance(limiter) < goals.allowance(than)
                && sizes.anyMatch(
                        size -> FACTOR * size.applyAsDouble(Rule.of(limiter)) <= size.applyAsDouble(Rule.of(than)));
    }

    /** Empty if the callers are only some of a pattern's, which describes one population. */
    private Optional<Traffic> without(BitSet callers) {
        Map<Source, Long> perSource = callers.stream()
                .mapToObj(caller -> traffic.emitter(caller).source())
                .collect(Collectors.groupingBy(source -> source, Collectors.counting()));
        if (perSource.entrySet().stream()
                .anyMatch(entry -> entry.getValue() < entry.getKey().settings().get(Source.CLIENTS))) {
            return Optional.empty();
        }
        Set<String> senders = callers.stream()
                .mapToObj(caller ->
                        byAddress ? traffic.origin(caller).toString() : traffic.clientKey(traffic.client(caller)))
                .collect(Collectors.toSet());
        return Optional.of(traffic.with(
                source -> perSource.containsKey(source)
                        ? new Source(source.settings().with(Source.HIDDEN, true))
                        : source,
                (source, log) -> without(log, senders)));
    }

    private Log without(Log log, Set<String> senders) {
        List<LogRows.Caller> callers = log.rows().callers();
        BitSet dropped = new BitSet();
        for (int i = 0; i < callers.size(); i++) {
            String name = byAddress
                    ? Origin.of(callers.get(i).address()).toString()
                    : callers.get(i).client();
            dropped.set(
                    i, senders.contains(name) || (log.isSecret().test(name) && senders.contains(Pseudonyms.of(name))));
        }
        return log.only(row -> !dropped.get(log.rows().caller()[row]));
    }

    /** Gathers what some keys ask for. */
    private final class Evidence implements Consumer<Attempt> {
        private final BitSet callers = new BitSet();
        private final Int2ObjectMap<Int2LongOpenHashMap> callsByKey = new Int2ObjectOpenHashMap<>();
        private final Int2ObjectMap<String> names = new Int2ObjectOpenHashMap<>();
        private long matched;

        Evidence(Set<Integer> keys) {
            for (int key : keys) {
                callsByKey.put(key, new Int2LongOpenHashMap());
            }
        }

        @Override
        public void accept(Attempt attempt) {
            int key = (int) scope.key(attempt);
            if (key == KeyIndex.OUTSIDE || ignoredCallers.get(attempt.caller)) {
                return;
            }
            matched++;
            Int2LongOpenHashMap calls = callsByKey.get(key);
            if (calls != null) {
                if (calls.isEmpty()) {
                    names.put(key, KeyIndex.describe(bySender, traffic, attempt));
                }
                calls.addTo(attempt.call, 1);
                callers.set(attempt.caller);
            }
        }

        /** The busiest comes first. */
        List<HeavyClients.Client> clients() {
            return callsByKey.int2ObjectEntrySet().stream()
                    .map(entry -> client(names.get(entry.getIntKey()), entry.getValue()))
                    .sorted(Comparator.comparingLong((HeavyClients.Client client) -> -client.requests())
                            .thenComparing(HeavyClients.Client::name))
                    .toList();
        }

        private HeavyClients.Client client(String name, Int2LongOpenHashMap counts) {
            List<Operation> calls = traffic.calls();
            long requests = counts.values().longStream().sum();
            long failed = counts.keySet()
                    .intStream()
                    .filter(call -> calls.get(call).status() >= 400)
                    .mapToLong(counts::get)
                    .sum();
            int commonest = counts.keySet()
                    .intStream()
                    .sorted()
                    .reduce((a, b) -> counts.get(b) > counts.get(a) ? b : a)
                    .orElseThrow();
            return new HeavyClients.Client(
                    name, requests, Summary.share(requests, matched), failed, calls.get(commonest));
        }
    }
}
