package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.bucket.TokenBucket;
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
 * Chooses the phases of the clock at which a setting is run. The same traffic could have begun at any time, and then
 * the edges of a clock window would have fallen elsewhere in it. A phase is given as a shift of the start time.
 */
public final class ClockPhases {
    /** The budget for one rule. The next two constants bound the number of phases that follows from it. */
    private static final long REQUESTS_TIMES_PHASES = 500_000;

    private static final int FEWEST_PHASES = 8;
    private static final int MOST_PHASES = 512;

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
    private final Map<Clock, long[]> shiftsByClock = new ConcurrentHashMap<>();

    ClockPhases(
            TunedRule target,
            long startEpochNanos,
            long requests,
            IntFunction<Optional<RequestsByKey>> requestsOfRule) {
        this.target = target;
        this.startEpochNanos = startEpochNanos;
        this.requestsOfRule = requestsOfRule;
        rules = target.policy().rules();
        count = (int) Long.highestOneBit(
                Math.max(FEWEST_PHASES, Math.min(MOST_PHASES, REQUESTS_TIMES_PHASES / Math.max(1, requests))));
    }

    /** Whether the phase can change what the policy does, because an enforced rule follows the clock at some time. */
    public static boolean matter(TunedRule target) {
        return target.policy().rules().stream()
                .flatMap(ClockPhases::enforcedShapes)
                .anyMatch(Shape::followsClock);
    }

    private static Stream<Shape> enforcedShapes(Rule rule) {
        return rule.stages().stream().filter(stage -> !stage.dryRun()).map(stage -> Capacities.shape(stage.limiter()));
    }

    /**
     * Moves a bucket's first refill with the clock. A window needs no such help, because it reads the shifted start
     * time.
     */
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

    /** The shift for each run. The first is 0, and the ones that are most likely to be the worst come next. */
    long[] shiftsNanos(Spec<Algorithm> limiter) {
        return LongStream.concat(
                        LongStream.of(0),
                        clocks(limiter)
                                .flatMapToLong(clock ->
                                        Arrays.stream(shiftsByClock.computeIfAbsent(clock, this::shiftsNanos))))
                .distinct()
                .toArray();
    }

    private Stream<Clock> clocks(Spec<Algorithm> tuned) {
        return IntStream.concat(IntStream.of(target.ruleIndex()), IntStream.range(0, rules.size()))
                .distinct()
                .boxed()
                .flatMap(i -> enforcedShapes(
                                i == target.ruleIndex() ? rules.get(i).with(tuned) : rules.get(i))
                        .filter(Shape::followsClock)
                        .map(shape -> clock(i, shape)))
                .distinct();
    }

    private Clock clock(int ruleIndex, Shape shape) {
        if (shape instanceof Shape.Bucket bucket) {
            long periodNanos = bucket.rate().periodNanos();
            return new Clock(
                    ruleIndex,
                    periodNanos,
                    periodNanos,
                    bucket.firstRefillNanos().orElseThrow(),
                    false);
        }
        Shape.Window window = (Shape.Window) shape;
        long lengthNanos = window.lengthNanos();
        // Segments of unequal length repeat only with the whole window.
        long periodNanos = lengthNanos % window.segments() == 0 ? lengthNanos / window.segments() : lengthNanos;
        return new Clock(
                ruleIndex, lengthNanos, periodNanos, -startEpochNanos, window.counting() == Shape.Counting.WEIGHTED);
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
        int even = atEachRequest.isPresent() ? FEWEST_PHASES : count;
        for (int i = 0; i < even; i++) {
            shifts.add(ExactMath.mulDiv(clock.periodNanos(), i, even));
        }
        return shifts.toLongArray();
    }

    /** It is empty if there are too many different shifts. */
    private Optional<LongSet> atEachRequest(Clock clock, long[] timesNanos) {
        LongSet shifts = new LongLinkedOpenHashSet();
        for (int i = 0; i < timesNanos.length && shifts.size() <= count; i++) {
            shifts.add(clock.shiftToPutEdgeAt(timesNanos[i]));
        }
        return Optional.of(shifts).filter(all -> all.size() <= count);
    }
}
