package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.limiter.window.SlidingCounter;
import dev.ratelab.limiter.window.SlidingSegments;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Rule;
import it.unimi.dsi.fastutil.longs.LongLinkedOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The phases of the clock at which a setting is run. The same traffic could have begun at any time, and then the edges
 * of a window on the clock would have fallen elsewhere in it.
 */
public final class ClockPhases {
    /** Requests × phases for one rule, as far as the next two bounds allow. */
    private static final long BUDGET = 500_000;

    private static final int FEWEST = 8;
    private static final int MOST = 512;

    /** One rule's edges, which lie at {@code edgeNanos} and every period before and after it. */
    private record Clock(int ruleIndex, long windowNanos, long periodNanos, long edgeNanos, boolean weighted) {
        long shiftToPutEdgeAt(long nanos) {
            return Math.floorMod(edgeNanos - nanos, periodNanos);
        }
    }

    private final TunedRule target;
    private final List<Rule> rules;
    private final long startEpochNanos;
    private final int count;
    private final IntFunction<Optional<RequestsByKey>> requestsOfRule;
    private final Map<Clock, long[]> known = new ConcurrentHashMap<>();

    ClockPhases(
            TunedRule target,
            long startEpochNanos,
            long requests,
            IntFunction<Optional<RequestsByKey>> requestsOfRule) {
        this.target = target;
        this.startEpochNanos = startEpochNanos;
        this.requestsOfRule = requestsOfRule;
        rules = target.policy().rules();
        count = (int) Long.highestOneBit(Math.max(FEWEST, Math.min(MOST, BUDGET / Math.max(1, requests))));
    }

    /** Whether the limiter's edges or refills come at the same instants for every key. */
    public static boolean followsClock(Spec<Algorithm> limiter) {
        Algorithm type = limiter.type();
        return type instanceof SlidingCounter
                || type instanceof SlidingSegments
                || (type instanceof FixedWindow
                        && limiter.settings().get(FixedWindow.ANCHOR) == FixedWindow.Anchor.CLOCK)
                || limiter.settings().has(TokenBucket.FIRST_REFILL);
    }

    /** A window follows the shifted clock by itself, but a first refill is counted from the start of the run. */
    static Spec<Algorithm> shifted(Spec<Algorithm> limiter, long shiftNanos) {
        Settings settings = limiter.settings();
        if (!settings.has(TokenBucket.FIRST_REFILL)) {
            return limiter;
        }
        long firstNanos = settings.get(TokenBucket.FIRST_REFILL);
        long periodNanos = settings.get(TokenBucket.REFILL).periodNanos();
        long withinNanos = Math.floorMod(firstNanos - shiftNanos, periodNanos);
        return limiter.with(
                settings.with(TokenBucket.FIRST_REFILL, firstNanos - firstNanos % periodNanos + withinNanos));
    }

    /** Whether the phase can change what the policy does with this setting. */
    boolean matter(Spec<Algorithm> limiter) {
        return clocks(limiter).findAny().isPresent();
    }

    /** How far to move the clock on for each run. The first shift is 0, and the likeliest to be the worst come next. */
    long[] shiftsNanos(Spec<Algorithm> limiter) {
        return LongStream.concat(
                        LongStream.of(0),
                        clocks(limiter)
                                .flatMapToLong(clock -> Arrays.stream(known.computeIfAbsent(clock, this::shiftsNanos))))
                .distinct()
                .toArray();
    }

    private Stream<Clock> clocks(Spec<Algorithm> tuned) {
        return IntStream.concat(IntStream.of(target.ruleIndex()), IntStream.range(0, rules.size()))
                .distinct()
                .filter(i -> !rules.get(i).dryRun())
                .mapToObj(i ->
                        clock(i, i == target.ruleIndex() ? tuned : rules.get(i).limiter()))
                .flatMap(Optional::stream);
    }

    private Optional<Clock> clock(int ruleIndex, Spec<Algorithm> limiter) {
        if (!followsClock(limiter)) {
            return Optional.empty();
        }
        Settings settings = limiter.settings();
        long windowNanos = limiter.type().stated(settings).orElseThrow().periodNanos();
        long segments = settings.find(SlidingSegments.SEGMENTS)
                .filter(each -> windowNanos % each == 0)
                .orElse(1L);
        return Optional.of(new Clock(
                ruleIndex,
                windowNanos,
                windowNanos / segments,
                settings.find(TokenBucket.FIRST_REFILL).orElse(-startEpochNanos),
                limiter.type() instanceof SlidingCounter));
    }

    /** A count changes only when an edge passes a request, so an edge at each request covers every case. */
    private long[] shiftsNanos(Clock clock) {
        Optional<RequestsByKey> requests = requestsOfRule.apply(clock.ruleIndex());
        LongSet shifts = new LongLinkedOpenHashSet();
        requests.stream()
                .flatMap(keyed -> WorstEdge.of(keyed, clock.windowNanos(), clock.weighted(), count / 2).stream())
                .forEachOrdered(edge -> shifts.add(clock.shiftToPutEdgeAt(edge.nanos())));
        Optional<LongSet> atEachRequest = requests.flatMap(keyed -> atEachRequest(clock, keyed.timeNanos));
        atEachRequest.ifPresent(shifts::addAll);
        int even = atEachRequest.isPresent() ? FEWEST : count;
        for (int i = 0; i < even; i++) {
            shifts.add(ExactMath.mulDiv(clock.periodNanos(), i, even));
        }
        return shifts.toLongArray();
    }

    /** Empty if they are too many. */
    private Optional<LongSet> atEachRequest(Clock clock, long[] timesNanos) {
        LongSet shifts = new LongLinkedOpenHashSet();
        for (int i = 0; i < timesNanos.length && shifts.size() <= count; i++) {
            shifts.add(clock.shiftToPutEdgeAt(timesNanos[i]));
        }
        return Optional.of(shifts).filter(all -> all.size() <= count);
    }
}
