package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Cluster;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Measures a lone textbook rule key by key, with the real limiter, and only where it can reject anything.
 *
 * <p>A whole run would spend most of its time on keys that never come near their limit. So one pass with unlimited
 * capacity cuts each key's requests into busy periods. That pass serves every capacity at the same rate or window: only
 * the periods that need more than the capacity are replayed, and there a series of rejections is skipped in one step.
 */
final class KeyRuns {
    /** When more busy periods than this are cached, the cache is emptied. */
    private static final long MOST_PERIODS_KEPT = 4_000_000;

    /** Requests of a key that begin when it has all its room back, and the most room that they need. */
    record BusyPeriod(int key, int from, int to, long need) {}

    private record Shifted(Spec<Algorithm> unlimited, long shiftNanos) {}

    private final Policy policy;
    private final RequestsByKey requests;
    private final long startEpochNanos;
    private final Map<Shifted, List<BusyPeriod>> cache = new ConcurrentHashMap<>();
    private final AtomicLong periodsKept = new AtomicLong();

    KeyRuns(Policy policy, RequestsByKey requests, long startEpochNanos) {
        this.policy = policy;
        this.requests = requests;
        this.startEpochNanos = startEpochNanos;
    }

    /** Whether the settings never change, and each key's requests depend neither on other keys nor on verdicts. */
    static boolean suits(TunedRule target, Traffic traffic) {
        Rule rule = target.rule();
        boolean lone = target.policy().activeRules().size() == 1 && !rule.dryRun() && !target.hasBackend();
        boolean textbook = rule.limiter().type().capacityParam().isPresent() && rule.refund() == Rule.Refund.NONE;
        boolean steady = !target.policyChanges() && !target.cluster().has(Cluster.FAULTS);
        return lone && textbook && steady && !traffic.reacts() && !(traffic.hasFreeRequests() && rule.countsCost());
    }

    private Limiter create(Spec<Algorithm> limiter, long shiftNanos) {
        Limiter.Context context = new Limiter.Context(requests.keys(), startEpochNanos + shiftNanos);
        return limiter.type().create(Capacities.shifted(limiter, shiftNanos).settings(), context);
    }

    /** The busy periods at one rate or window, in order. Those that need room for only 1 are left out. */
    private List<BusyPeriod> periods(Spec<Algorithm> unlimited, long shiftNanos) {
        if (periodsKept.get() > MOST_PERIODS_KEPT) {
            periodsKept.set(0);
            cache.clear();
        }
        return cache.computeIfAbsent(new Shifted(unlimited, shiftNanos), unused -> {
            List<BusyPeriod> periods = new ArrayList<>();
            Limiter limiter = create(unlimited, shiftNanos);
            Shape shape = Capacities.shape(unlimited);
            for (int key = 0; key < requests.keys(); key++) {
                cut(limiter, key, shape.capacity(), shape.forgets(), periods);
            }
            periodsKept.addAndGet(periods.size());
            return periods;
        });
    }

    private void cut(Limiter limiter, int key, long capacity, boolean forgets, List<BusyPeriod> periods) {
        int end = requests.starts[key + 1];
        for (int from = requests.starts[key], to = from; from < end; from = to) {
            long need = 0;
            for (; to < end; to++) {
                long used = capacity - limiter.remaining(key, requests.timeNanos[to]);
                if (to > from && used == 0 && forgets && need <= capacity) {
                    break;
                }
                need = Math.max(need, used + requests.cost[to]);
                limiter.decide(key, requests.timeNanos[to], requests.cost[to]);
            }
            if (need > 1) {
                periods.add(new BusyPeriod(key, from, to, need));
            }
        }
    }

    /** The smallest capacity that has room for every request. */
    long leastCapacity(Spec<Algorithm> unlimited, long shiftNanos) {
        List<BusyPeriod> periods = periods(unlimited, shiftNanos);
        return periods.stream().mapToLong(BusyPeriod::need).max().orElse(1);
    }

    Figures measure(Spec<Algorithm> given, long shiftNanos, Progress progress) {
        Spec<Algorithm> onNode = onNode(given);
        Limiter limiter = create(onNode, shiftNanos);
        boolean skips = Capacities.shape(onNode).ignoresRejections();
        long capacity = Capacities.of(onNode);
        LossCounts losses = new LossCounts();
        Optional<Spec<Algorithm>> unlimited = Capacities.unlimited(onNode);
        for (BusyPeriod period : unlimited.isPresent() ? periods(unlimited.get(), shiftNanos) : wholeKeys()) {
            if (period.need() > capacity) {
                replay(limiter, period.key(), period.from(), period.to(), skips, losses);
            }
        }
        progress.advanced(requests.timeNanos.length);
        return losses.figures(requests.sent);
    }

    private Spec<Algorithm> onNode(Spec<Algorithm> limiter) {
        return policy.limiterOnNode(Rule.of(limiter));
    }

    private List<BusyPeriod> wholeKeys() {
        return IntStream.range(0, requests.keys())
                .mapToObj(key -> new BusyPeriod(key, requests.starts[key], requests.starts[key + 1], Long.MAX_VALUE))
                .toList();
    }

    /** Buckets that differ only in their ascending capacities go through each busy period together. */
    List<Figures> measureAll(List<Spec<Algorithm>> given, Progress progress) {
        List<Spec<Algorithm>> onNode = given.stream().map(this::onNode).toList();
        long[] capacities = onNode.stream().mapToLong(Capacities::of).toArray();
        Optional<Spec<Algorithm>> unlimited = Capacities.unlimited(onNode.get(0));
        boolean alike = onNode.stream().map(Capacities::unlimited).allMatch(unlimited::equals);
        progress.advanced(requests.timeNanos.length);
        Shape shape = Capacities.shape(onNode.get(onNode.size() - 1));
        if (unlimited.isPresent() && alike && ArrayUtils.isSorted(capacities) && fitsRow(shape)) {
            return new BucketRow(shape.stated().orElseThrow().fraction(), capacities)
                    .measure(periods(unlimited.get(), 0));
        }
        return given.parallelStream().map(each -> measure(each, 0, progress)).toList();
    }

    /** A {@link BucketRow} needs smooth buckets whose ticks fit in a long, and one client and kind for each key. */
    private boolean fitsRow(Shape largest) {
        if (!(largest instanceof Shape.Bucket) || !largest.forgets() || !requests.mixed.isEmpty()) {
            return false;
        }
        Rate.Fraction rate = largest.stated().orElseThrow().fraction();
        return ExactMath.mulDiv(largest.capacity() + requests.largestCost, rate.nanos(), 1) < Long.MAX_VALUE
                && ExactMath.mulDiv(requests.endNanos, rate.count(), 1) < Long.MAX_VALUE;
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
     * Whether losses provably never grow with the capacity. If all costs are 1, these limiters pass as many of a key's
     * requests as can be passed. With mixed costs, one more token can admit a large request that shuts out small ones.
     */
    boolean monotonic(Spec<Algorithm> limiter) {
        Shape shape = Capacities.shape(limiter);
        boolean estimates = shape instanceof Shape.Window window && window.counting() == Shape.Counting.WEIGHTED;
        boolean plainRequests = requests.largestCost == 1 && requests.mixed.isEmpty();
        return plainRequests && shape.forgets() && shape.ignoresRejections() && !estimates;
    }

    /**
     * Smooth buckets with one rate and ascending capacities, which decide each request side by side. In one bucket each
     * decision waits for the last and is hard to predict, so a row is about ten times as fast for each bucket. Levels
     * are in the same ticks as in the real limiter, and tests check that the two agree.
     */
    private final class BucketRow {
        private final Rate.Fraction rate;
        private final long[] capacities;
        private final long[] capacityTicks;
        private final long[] levelTicks;
        private final long[] rejected;
        private final LossCounts[] losses;

        BucketRow(Rate.Fraction rate, long[] capacities) {
            this.rate = rate;
            this.capacities = capacities;
            capacityTicks =
                    LongStream.of(capacities).map(each -> each * rate.nanos()).toArray();
            levelTicks = new long[capacities.length];
            rejected = new long[capacities.length];
            losses = Stream.generate(LossCounts::new).limit(capacities.length).toArray(LossCounts[]::new);
        }

        /** The figures of each bucket. All requests of a key must come from one client and be of one kind. */
        List<Figures> measure(List<BusyPeriod> periods) {
            for (BusyPeriod period : periods) {
                int tooSmall = 0;
                while (tooSmall < capacities.length && capacities[tooSmall] < period.need()) {
                    tooSmall++;
                }
                if (tooSmall > 0) {
                    offer(period.from(), period.to(), tooSmall);
                }
            }
            return Stream.of(losses).map(each -> each.figures(requests.sent)).toList();
        }

        /** Offers a busy period to the smallest buckets. Each is too small for it, and so rejects something. */
        private void offer(int from, int to, int buckets) {
            long lastNanos = requests.timeNanos[from];
            for (int i = from; i < to; i++) {
                long drained = (requests.timeNanos[i] - lastNanos) * rate.count();
                long added = requests.cost[i] * rate.nanos();
                lastNanos = requests.timeNanos[i];
                for (int bucket = 0; bucket < buckets; bucket++) {
                    // The sign bits stand in for branches: the level stops at zero, and a full bucket adds nothing.
                    long level = levelTicks[bucket] - drained;
                    level &= (level >>> 63) - 1;
                    long full = (capacityTicks[bucket] - level - added) >>> 63;
                    levelTicks[bucket] = level + (added & (full - 1));
                    rejected[bucket] += full;
                }
            }
            for (int bucket = 0; bucket < buckets; bucket++) {
                losses[bucket].add(requests.client[from], requests.kind[from], rejected[bucket]);
                rejected[bucket] = 0;
                levelTicks[bucket] = 0;
            }
        }
    }
}
