package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Progress;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Cluster;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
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
 * Measures a lone textbook rule key by key, with the real limiter, and only where it can reject anything.
 *
 * <p>A whole run for each setting would spend most of its time on keys that never come near their limit. So one pass with
 * unlimited capacity cuts each key's requests into <em>busy periods</em>. A busy period begins when the key has all its room
 * back, and the pass notes the most room that it needs. That pass serves every capacity at the same rate or window: only the
 * periods that need more than the capacity are replayed, and in those a series of rejections is skipped in one step.
 */
final class KeyRuns implements Evaluator {
    /** When more busy periods than this are cached, the cache is emptied. */
    private static final long MOST_PERIODS_KEPT = 8_000_000;

    private final Policy policy;
    private final RequestsByKey requests;
    private final long startEpochNanos;
    private final Map<Shifted, BusyPeriods> cache = new ConcurrentHashMap<>();
    private final AtomicLong periodsKept = new AtomicLong();

    private record Shifted(Spec<Algorithm> unlimited, long shiftNanos) {}

    KeyRuns(Policy policy, RequestsByKey requests, long startEpochNanos) {
        this.policy = policy;
        this.requests = requests;
        this.startEpochNanos = startEpochNanos;
    }

    /** Whether the settings never change, and each key's requests depend neither on other keys nor on verdicts. */
    static boolean suits(TunedRule target, Traffic traffic) {
        Rule rule = target.rule();
        return target.policy().activeRules().size() == 1
                && rule.limiter().type().capacityParam().isPresent()
                && !target.policyChanges()
                && !rule.dryRun()
                && !target.cluster().has(Cluster.FAULTS)
                && rule.refund() == Rule.Refund.NONE
                && !traffic.reacts()
                && !(traffic.hasFreeRequests() && rule.countsCost())
                && !target.hasBackend();
    }

    private Limiter create(Spec<Algorithm> limiter, long shiftNanos) {
        Limiter.Context context = new Limiter.Context(requests.keys(), startEpochNanos + shiftNanos);
        return limiter.type().create(ClockPhases.shifted(limiter, shiftNanos).settings(), context);
    }

    /** The busy periods at one rate or window, in the order of their requests. Those that need room for only 1 are left out. */
    private final class BusyPeriods {
        private final IntArrayList keys = new IntArrayList();
        private final IntArrayList from = new IntArrayList();
        private final IntArrayList to = new IntArrayList();
        private final LongArrayList need = new LongArrayList();
        private long mostNeed;

        synchronized BusyPeriods findOnce(Spec<Algorithm> unlimited, long shiftNanos) {
            if (mostNeed == 0) {
                mostNeed = 1;
                Limiter limiter = create(unlimited, shiftNanos);
                Shape shape = Capacities.shape(unlimited);
                for (int key = 0; key < requests.keys(); key++) {
                    cut(limiter, key, shape.capacity(), shape.forgets());
                }
                if (periodsKept.addAndGet(keys.size()) > MOST_PERIODS_KEPT) {
                    periodsKept.set(0);
                    cache.clear();
                }
            }
            return this;
        }

        private void cut(Limiter limiter, int key, long capacity, boolean forgets) {
            int begun = requests.starts[key];
            int end = requests.starts[key + 1];
            long most = 0;
            for (int i = begun; i < end; i++) {
                long used = capacity - limiter.remaining(key, requests.timeNanos[i]);
                if (used == 0 && forgets && most <= capacity) {
                    add(key, begun, i, most);
                    begun = i;
                    most = 0;
                }
                most = Math.max(most, used + requests.cost[i]);
                limiter.decide(key, requests.timeNanos[i], requests.cost[i]);
            }
            add(key, begun, end, most);
        }

        private void add(int key, int first, int end, long most) {
            if (most > 1) {
                keys.add(key);
                from.add(first);
                to.add(end);
                need.add(most);
                mostNeed = Math.max(mostNeed, most);
            }
        }
    }

    private BusyPeriods periods(Spec<Algorithm> unlimited, long shiftNanos) {
        return cache.computeIfAbsent(new Shifted(unlimited, shiftNanos), unused -> new BusyPeriods())
                .findOnce(unlimited, shiftNanos);
    }

    @Override
    public long leastCapacity(Spec<Algorithm> unlimited, long shiftNanos, Progress progress) {
        return periods(unlimited, shiftNanos).mostNeed;
    }

    @Override
    public Figures measure(Spec<Algorithm> given, long shiftNanos, Progress progress) {
        Spec<Algorithm> onNode = policy.limiterOnNode(Rule.of(given));
        Limiter limiter = create(onNode, shiftNanos);
        boolean skips = Capacities.shape(onNode).ignoresRejections();
        long capacity = Capacities.of(onNode);
        LossCounts losses = new LossCounts();
        BusyPeriods periods = Capacities.unlimited(onNode)
                .map(each -> periods(each, shiftNanos))
                .orElse(null);
        if (periods != null) {
            long[] need = periods.need.elements();
            for (int i = 0, size = periods.need.size(); i < size; i++) {
                if (need[i] > capacity) {
                    int key = periods.keys.getInt(i);
                    replay(limiter, key, periods.from.getInt(i), periods.to.getInt(i), skips, losses);
                }
            }
        } else {
            for (int key = 0; key < requests.keys(); key++) {
                replay(limiter, key, requests.starts[key], requests.starts[key + 1], skips, losses);
            }
        }
        progress.advanced(requests.timeNanos.length);
        return losses.figures(requests.sent);
    }

    /** Buckets that differ only in their ascending capacities go through each busy period together. */
    List<Figures> measureAll(List<Spec<Algorithm>> given, Progress progress) {
        List<Spec<Algorithm>> onNode =
                given.stream().map(each -> policy.limiterOnNode(Rule.of(each))).toList();
        long[] capacities = onNode.stream().mapToLong(Capacities::of).toArray();
        List<Optional<Spec<Algorithm>>> unlimited =
                onNode.stream().map(Capacities::unlimited).distinct().toList();
        boolean ascending = IntStream.range(1, capacities.length).allMatch(i -> capacities[i - 1] <= capacities[i]);
        Optional<BucketRow> row = unlimited
                .get(0)
                .filter(unused -> unlimited.size() == 1 && ascending && requests.mixed.isEmpty())
                .flatMap(limiter -> BucketRow.of(Capacities.shape(limiter), capacities, requests));
        if (row.isEmpty()) {
            return given.parallelStream()
                    .map(each -> measure(each, 0, progress))
                    .toList();
        }
        progress.advanced(requests.timeNanos.length);
        return offer(row.get(), capacities, periods(unlimited.get(0).orElseThrow(), 0));
    }

    private List<Figures> offer(BucketRow row, long[] capacities, BusyPeriods periods) {
        List<LossCounts> losses =
                Stream.generate(LossCounts::new).limit(capacities.length).toList();
        int mostTooSmall = 0;
        for (int i = 0, size = periods.need.size(); i < size; i++) {
            int from = periods.from.getInt(i);
            int tooSmall = 0;
            while (tooSmall < capacities.length && capacities[tooSmall] < periods.need.getLong(i)) {
                tooSmall++;
            }
            if (tooSmall > 0) {
                row.offer(requests, from, periods.to.getInt(i), tooSmall);
            }
            mostTooSmall = Math.max(mostTooSmall, tooSmall);
            if (i + 1 == size || periods.keys.getInt(i + 1) != periods.keys.getInt(i)) {
                // Each of these buckets was too small for one of the key's busy periods, and so rejected something.
                for (int bucket = 0; bucket < mostTooSmall; bucket++) {
                    losses.get(bucket).add(requests.client[from], requests.kind[from], row.rejected[bucket]);
                    row.rejected[bucket] = 0;
                }
                mostTooSmall = 0;
            }
        }
        return losses.stream().map(each -> each.figures(requests.sent)).toList();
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
     * Whether losses provably never grow with the capacity. If all costs are 1, these limiters pass the largest possible number
     * of a key's requests, and more capacity cannot make that number smaller. With mixed costs, one more token can admit a large
     * request that then shuts out several small ones.
     */
    boolean monotonic(Spec<Algorithm> limiter) {
        Shape shape = Capacities.shape(limiter);
        boolean estimates = shape instanceof Shape.Window window && window.counting() == Shape.Counting.WEIGHTED;
        return requests.largestCost == 1
                && requests.mixed.isEmpty()
                && shape.forgets()
                && shape.ignoresRejections()
                && !estimates;
    }
}
