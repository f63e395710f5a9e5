package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.Textbook;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.window.SlidingCounter;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Cluster;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Judges a lone textbook rule key by key, with the real limiter, and only where it can refuse anything.
 *
 * <p>One pass with boundless room cuts each key's requests into <em>spells</em>, which begin when all its room is back,
 * and notes the most room that each spell takes. That pass serves every amount at the same rate or window: only the
 * spells that take more than the amount are replayed, and in those a run of rejections is skipped in one step.
 */
final class KeyRuns implements Evaluator {
    /** Spells beyond this many are forgotten, and found again if they are wanted. */
    private static final long MOST_SPELLS_KEPT = 8_000_000;

    private final Policy policy;
    private final RequestsByKey requests;
    private final long startEpochNanos;
    private final Map<Shifted, Line> lines = new ConcurrentHashMap<>();
    private final AtomicLong spellsKept = new AtomicLong();

    private record Shifted(Spec<Algorithm> boundless, long shiftNanos) {}

    KeyRuns(Policy policy, RequestsByKey requests, long startEpochNanos) {
        this.policy = policy;
        this.requests = requests;
        this.startEpochNanos = startEpochNanos;
    }

    /** Whether keys are independent of each other and of the verdicts, and every request takes what it needs. */
    static boolean suits(TunedRule target, Traffic traffic) {
        Rule rule = target.rule();
        return target.policy().activeRules().size() == 1
                && Textbook.amount(rule.limiter().type()).isPresent()
                && !rule.dryRun()
                && !target.cluster().has(Cluster.FAULTS)
                && rule.refund() == Rule.Refund.NONE
                && !traffic.reacts()
                && !(traffic.hasFreeRequests() && rule.countsCost())
                && !target.scenario().settings().has(Scenario.BACKEND);
    }

    private Limiter create(Spec<Algorithm> limiter, long shiftNanos) {
        return limiter.type()
                .create(
                        ClockPhases.shifted(limiter, shiftNanos).settings(),
                        new Limiter.Context(requests.keys(), startEpochNanos + shiftNanos));
    }

    /** The spells of every amount at one rate or window, in the order of their requests. */
    private final class Line {
        private final IntArrayList keys = new IntArrayList();
        private final IntArrayList from = new IntArrayList();
        private final IntArrayList to = new IntArrayList();
        private final LongArrayList need = new LongArrayList();
        private long mostNeed;

        synchronized Line find(Spec<Algorithm> boundless, long shiftNanos) {
            if (mostNeed == 0) {
                mostNeed = 1;
                Limiter limiter = create(boundless, shiftNanos);
                boolean forgets = Textbook.forgets(boundless);
                long amount = Evaluator.amount(boundless);
                for (int key = 0; key < requests.keys(); key++) {
                    cut(limiter, key, amount, forgets);
                }
                if (spellsKept.addAndGet(keys.size()) > MOST_SPELLS_KEPT) {
                    spellsKept.set(0);
                    lines.clear();
                }
            }
            return this;
        }

        private void cut(Limiter limiter, int key, long amount, boolean forgets) {
            int begun = requests.starts[key];
            int end = requests.starts[key + 1];
            long most = 0;
            for (int i = begun; i < end; i++) {
                long used = amount - limiter.remaining(key, requests.timeNanos[i]);
                if (used == 0 && forgets && most <= amount) {
                    add(key, begun, i, most);
                    begun = i;
                    most = 0;
                }
                most = Math.max(most, used + requests.cost[i]);
                limiter.decide(key, requests.timeNanos[i], requests.cost[i]);
            }

            add(key, begun, end, most);
        }

        void add(int key, int first, int end, long most) {
            if (most > 1) {
                keys.add(key);
                from.add(first);
                to.add(end);
                need.add(most);
                mostNeed = Math.max(mostNeed, most);
            }
        }
    }

    private Line line(Spec<Algorithm> boundless, long shiftNanos) {
        return lines.computeIfAbsent(new Shifted(boundless, shiftNanos), unused -> new Line())
                .find(boundless, shiftNanos);
    }

    @Override
    public long leastAmount(Spec<Algorithm> boundless, long shiftNanos, Progress progress) {
        return line(boundless, shiftNanos).mostNeed;
    }

    @Override
    public double[] measure(Spec<Algorithm> given, long shiftNanos, Progress progress) {
        Spec<Algorithm> spec = policy.limiterOnNode(Rule.of(given));
        Limiter limiter = create(spec, shiftNanos);
        boolean skips = Textbook.ignoresRejections(spec);
        long amount = Evaluator.amount(spec);
        LossCounts losses = new LossCounts();
        Optional<Line> line = Evaluator.boundless(spec).map(boundless -> line(boundless, shiftNanos));
        if (line.isPresent()) {
            Line spells = line.get();
            long[] need = spells.need.elements();
            for (int i = 0, size = spells.need.size(); i < size; i++) {
                if (need[i] > amount) {
                    replay(limiter, spells.keys.getInt(i), spells.from.getInt(i), spells.to.getInt(i), skips, losses);
                }
            }
        } else {
            for (int key = 0; key < requests.keys(); key++) {
                replay(limiter, key, requests.starts[key], requests.starts[key + 1], skips, losses);
            }
        }
        progress.advanced(requests.timeNanos.length);
        return losses.values(requests.sent);
    }

    /** Buckets that differ only in their ascending capacities go through each spell together. */
    @Override
    public List<double[]> measureAll(List<Spec<Algorithm>> given, Progress progress) {
        List<Spec<Algorithm>> specs =
                given.stream().map(each -> policy.limiterOnNode(Rule.of(each))).toList();
        long[] amounts = specs.stream().mapToLong(Evaluator::amount).toArray();
        List<Optional<Spec<Algorithm>>> boundless =
                specs.stream().map(Evaluator::boundless).distinct().toList();
        boolean ascending = IntStream.range(1, amounts.length).allMatch(i -> amounts[i - 1] <= amounts[i]);
        Optional<BucketRow> row = boundless.size() == 1 && ascending && requests.mixed.isEmpty()
                ? boundless.get(0).flatMap(line -> BucketRow.of(line, amounts, requests))
                : Optional.empty();
        if (row.isEmpty()) {
            return Evaluator.super.measureAll(given, progress);
        }
        List<LossCounts> losses =
                offer(row.get(), amounts, line(boundless.get(0).orElseThrow(), 0), progress);
        return losses.stream().map(each -> each.values(requests.sent)).toList();
    }

    private List<LossCounts> offer(BucketRow row, long[] amounts, Line spells, Progress progress) {
        List<LossCounts> losses =
                Stream.generate(LossCounts::new).limit(amounts.length).toList();
        int widest = 0;
        for (int i = 0, size = spells.need.size(); i < size; i++) {
            int from = spells.from.getInt(i);
            int buckets = 0;
            while (buckets < amounts.length && amounts[buckets] < spells.need.getLong(i)) {
                buckets++;
            }
            if (buckets > 0) {
                row.offer(requests, from, spells.to.getInt(i), buckets);
            }
            widest = Math.max(widest, buckets);
            if (i + 1 == size || spells.keys.getInt(i + 1) != spells.keys.getInt(i)) {
                // Each of these buckets was too small for one of the key's spells, and so refused something.
                for (int bucket = 0; bucket < widest; bucket++) {
                    losses.get(bucket).add(requests.client[from], requests.kind[from], row.refused[bucket]);
                    row.refused[bucket] = 0;
                }
                widest = 0;
            }
        }
        progress.advanced(requests.timeNanos.length);
        return losses;
    }

    private void replay(Limiter limiter, int key, int from, int to, boolean skips, LossCounts losses) {
        long[] timeNanos = requests.timeNanos;
        int[] cost = requests.cost;
        boolean mixed = requests.mixed.get(key);
        int lost = 0;
        for (int i = from; i < to; i++) {
            if (limiter.decide(key, timeNanos[i], cost[i]) >= 0) {
                continue;
            }
            int first = i;
            if (skips) {
                long roomNanos = ExactMath.plus(timeNanos[i], limiter.waitNanos(key, timeNanos[i], 1));
                while (i + 1 < to && timeNanos[i + 1] < roomNanos) {
                    i++;
                }
            }
            for (int each = first; mixed && each <= i; each++) {
                losses.add(requests.client[each], requests.kind[each], 1);
            }
            lost += i - first + 1;
        }
        if (lost > 0 && !mixed) {
            losses.add(requests.client[from], requests.kind[from], lost);
        }
    }

    /**
     * With equal costs, these limiters pass as many of a key's requests as any choice that keeps their limit could, and
     * a higher limit only widens that choice. With mixed costs, one more token can admit a large request that then
     * shuts out several small ones.
     */
    @Override
    public boolean monotonic(Spec<Algorithm> limiter) {
        return requests.largestCost == 1
                && requests.mixed.isEmpty()
                && Textbook.forgets(limiter)
                && Textbook.ignoresRejections(limiter)
                && !(limiter.type() instanceof SlidingCounter);
    }
}
