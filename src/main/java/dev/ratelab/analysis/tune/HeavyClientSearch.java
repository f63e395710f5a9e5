package dev.ratelab.analysis.tune;

import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.analysis.tune.trial.FirstAttempts;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.model.net.Origin;
import dev.ratelab.policy.Rule;
import dev.ratelab.runtime.Attempt;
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
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Looks for a few clients that send far more than the rest, and tunes again without them to see whether they decide the
 * answer. A log counts as legitimate, so this is how a user notices an attacker in it.
 */
final class HeavyClientSearch {
    private static final int MOST_CLIENTS = 50;

    /** The group may hold at most one in this many clients. */
    private static final int GROUP_FRACTION = 5;

    /** The group must be this many times as busy as the next client, and make the answer this many times as loose. */
    private static final int FACTOR = 2;

    /** A lead of fewer requests than this can be chance. */
    private static final int LEAST_LEAD = 5;

    private final Study study;
    private final Traffic traffic;
    private final Progress progress;
    private final RunSetup setup;
    private final boolean byAddress;

    /** The tuned rule, but keyed by the client or the address alone. */
    private final Rule senderRule;

    private final KeyIndex senders;
    private final KeyIndex ruleKeys;

    /** Abusive callers cannot decide the answer, unless a goal counts their rejections. */
    private final BitSet ignoredCallers = new BitSet();

    HeavyClientSearch(Study study, Traffic traffic, Progress progress) {
        this.study = study;
        this.traffic = traffic;
        this.progress = progress;
        TunedRule target = study.target();
        setup = target.setup(traffic);
        byAddress = target.rule().keyedBy(Rule.Key.IP) && !target.rule().keyedBy(Rule.Key.CLIENT);
        List<Rule.Key> sender = List.of(byAddress ? Rule.Key.IP : Rule.Key.CLIENT);
        Settings matchAll = target.rule().at(-1).settings().without(Rule.MATCH).without(Rule.EXCEPT);
        senderRule = new Rule(matchAll.with(Rule.KEY, sender));
        senders = KeyIndex.of(senderRule, traffic, new BitSet());
        ruleKeys = setup.bound().keyIndexes().get(target.ruleIndex());
        if (traffic.hasAbuse() && !study.goals().settings().has(Goals.REJECTED)) {
            IntStream.range(0, traffic.callers()).filter(traffic::abusive).forEach(ignoredCallers::set);
        }
    }

    /** The given optimum is for all clients. It is empty if no setting meets the goals. */
    Optional<HeavyClients> find(Optional<Trial> optimum) {
        long horizonNanos = study.goals().settings().get(Goals.HORIZON);
        List<Long> spansNanos = List.of(horizonNanos, Math.max(1, traffic.endNanos()), Durations.SECOND);
        List<Set<Integer>> groups =
                spansNanos.parallelStream().map(this::outliers).distinct().toList();
        return groups.stream()
                .filter(keys -> !keys.isEmpty())
                .flatMap(keys -> tuneWithout(keys, optimum).stream())
                .findFirst();
    }

    /** Ranks the keys by the most that they send in about this span, and returns those above the last wide gap. */
    private Set<Integer> outliers(long spanNanos) {
        int keys = (int) senders.keys();
        long[] lastNanos = new long[keys];
        float[] level = new float[keys];
        float[] peak = new float[keys];
        boolean countsCost = senderRule.countsCost();
        LongSummaryStatistics costs = new LongSummaryStatistics();
        FirstAttempts.forEach(setup, progress, attempt -> {
            if (counts(attempt)) {
                int key = (int) senders.key(attempt);
                int cost = countsCost ? attempt.cost : 1;
                // This decaying sum settles at what one span holds, and needs no list of past requests.
                level[key] = level[key] / (1 + (float) (attempt.timeNanos - lastNanos[key]) / spanNanos) + cost;
                peak[key] = Math.max(peak[key], level[key]);
                lastNanos[key] = attempt.timeNanos;
                costs.accept(cost);
            }
        });
        int[] ranked = IntStream.range(0, keys).filter(key -> peak[key] > 0).toArray();
        IntArrays.stableSort(ranked, (a, b) -> Float.compare(peak[b], peak[a]));
        int groupSize =
                Math.min(Math.min(MOST_CLIENTS, ranked.length - 1), Math.max(1, ranked.length / GROUP_FRACTION));
        while (groupSize > 0
                && peak[ranked[groupSize - 1]]
                        < Math.max(
                                FACTOR * peak[ranked[groupSize]],
                                peak[ranked[groupSize]] + LEAST_LEAD * costs.getAverage())) {
            groupSize--;
        }
        return Arrays.stream(ranked).limit(Math.max(0, groupSize)).boxed().collect(Collectors.toSet());
    }

    private boolean counts(Attempt attempt) {
        return ruleKeys.key(attempt) != KeyIndex.OUTSIDE && !ignoredCallers.get(attempt.caller);
    }

    private Optional<HeavyClients> tuneWithout(Set<Integer> keys, Optional<Trial> optimum) {
        BitSet callers = new BitSet();
        Int2ObjectMap<Attempt> examples = new Int2ObjectOpenHashMap<>();
        Int2ObjectMap<Int2LongOpenHashMap> operationCounts = new Int2ObjectOpenHashMap<>();
        keys.forEach(key -> operationCounts.put((int) key, new Int2LongOpenHashMap()));
        long[] counted = {0};
        FirstAttempts.forEach(setup, progress, attempt -> {
            counted[0] += counts(attempt) ? 1 : 0;
            int key = (int) senders.key(attempt);
            if (operationCounts.containsKey(key) && counts(attempt)) {
                callers.set(attempt.caller);
                examples.computeIfAbsent(key, unused -> new Attempt()).copyFrom(attempt);
                operationCounts.get(key).addTo(attempt.operation, 1);
            }
        });
        List<HeavyClients.Client> clients = examples.keySet()
                .intStream()
                .mapToObj(key -> client(examples.get(key), operationCounts.get(key), counted[0]))
                .sorted(Comparator.comparingLong(HeavyClients.Client::requests)
                        .reversed()
                        .thenComparing(HeavyClients.Client::name))
                .toList();
        try {
            return without(callers)
                    .map(rest -> new Tuner(study, rest, progress))
                    .flatMap(tuner -> tuner.optimum()
                            .filter(other -> optimum.isEmpty()
                                    || isMuchTighter(
                                            other.limiter(), optimum.get().limiter()))
                            .map(other -> new HeavyClients(clients, tuner.round(other))));
        } catch (InputException unmeasured) {
            // The goals can be measured only on these clients, so there is no answer without them.
            return Optional.empty();
        }
    }

    private boolean isMuchTighter(Spec<Algorithm> limiter, Spec<Algorithm> than) {
        Rule tighter = Rule.of(limiter);
        Rule looser = Rule.of(than);
        return study.goals().allowance(limiter) < study.goals().allowance(than)
                && (FACTOR * tighter.gauge().full() <= looser.gauge().full()
                        || FACTOR * perNano(tighter) <= perNano(looser));
    }

    private static double perNano(Rule rule) {
        return rule.stated().map(Rate::perNano).orElse(Double.NaN);
    }

    /**
     * The traffic without these callers. It is empty if they are only a part of a generated source, because its clients
     * are all alike.
     */
    private Optional<Traffic> without(BitSet callers) {
        Map<Source, Long> perSource = callers.stream()
                .mapToObj(caller -> traffic.emitter(caller).source())
                .collect(Collectors.groupingBy(source -> source, Collectors.counting()));
        if (perSource.entrySet().stream().anyMatch(entry -> entry.getValue() < mostClients(entry.getKey()))) {
            return Optional.empty();
        }
        Set<String> names = callers.stream()
                .mapToObj(caller ->
                        byAddress ? traffic.origin(caller).toString() : traffic.clientKey(traffic.client(caller)))
                .collect(Collectors.toSet());
        return Optional.of(traffic.with(
                source -> perSource.containsKey(source)
                        ? new Source(source.settings().without(Source.CHANGES).with(Source.HIDDEN, true))
                        : source,
                (source, log) -> without(log, names)));
    }

    private static long mostClients(Source source) {
        return source.timeline().stream()
                .mapToLong(stage -> stage.settings().get(Source.CLIENTS))
                .max()
                .orElseThrow();
    }

    private Log without(Log log, Set<String> names) {
        List<LogRows.Caller> callers = log.rows().callers();
        BitSet dropped = new BitSet();
        for (int i = 0; i < callers.size(); i++) {
            String name = byAddress
                    ? Origin.of(callers.get(i).address()).toString()
                    : callers.get(i).client();
            dropped.set(i, names.contains(name) || (log.isSecret().test(name) && names.contains(Pseudonyms.of(name))));
        }
        return log.only(row -> !dropped.get(log.rows().caller()[row]));
    }

    private HeavyClients.Client client(Attempt example, Int2LongOpenHashMap counts, long allRequests) {
        long requests = counts.values().longStream().sum();
        long failed = 0;
        int[] operations = counts.keySet().intStream().sorted().toArray();
        int commonest = operations[0];
        for (int operation : operations) {
            failed += traffic.operations().get(operation).status() >= 400 ? counts.get(operation) : 0;
            commonest = counts.get(operation) > counts.get(commonest) ? operation : commonest;
        }
        String name = KeyIndex.keyName(senderRule, traffic, example).english();
        return new HeavyClients.Client(
                name,
                requests,
                Summary.share(requests, allRequests),
                failed,
                traffic.operations().get(commonest));
    }
}
