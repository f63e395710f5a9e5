package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Rule;
import dev.ratelab.traffic.Traffic;
import it.unimi.dsi.fastutil.longs.LongLinkedOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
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

    private final Study study;
    private final long startEpochNanos;
    private final int count;
    private final IntFunction<Optional<RequestsByKey>> requestsOfRule;
    private final Map<Clock, LongSet> shiftsByClock = new ConcurrentHashMap<>();

    ClockPhases(TrialRunner.Context context, Traffic traffic, IntFunction<Optional<RequestsByKey>> requestsOfRule) {
        this.requestsOfRule = requestsOfRule;
        study = context.study();
        startEpochNanos = traffic.startEpochNanos();
        long affordable =
                REQUESTS_TIMES_PHASES / Math.max(1, context.profile().sent.all());
        count = (int) Long.highestOneBit(Math.max(FEWEST_PHASES, Math.min(MOST_PHASES, affordable)));
    }

    /** Whether the phase can change what the policy does, because an enforced rule follows the clock at some time. */
    public static boolean matter(TunedRule target) {
        List<Rule> rules = target.policy().rules();
        return rules.stream().flatMap(ClockPhases::clockShapes).findAny().isPresent();
    }

    private static Stream<Shape> clockShapes(Rule rule) {
        Stream<Rule> enforced = rule.stages().stream().filter(stage -> !stage.dryRun());
        return enforced.map(Rule::shape).filter(Shape::followsClock);
    }

    /** Moves a bucket's first refill with the clock. A window needs no help, because it reads the shifted start. */
    static Spec<Algorithm> shifted(Spec<Algorithm> limiter, long shiftNanos) {
        Settings settings = limiter.settings();
        if (!settings.has(TokenBucket.FIRST_REFILL)) {
            return limiter;
        }
        long firstNanos = settings.get(TokenBucket.FIRST_REFILL);
        long periodNanos = settings.get(TokenBucket.REFILL).periodNanos();
        long movedNanos = firstNanos - firstNanos % periodNanos + Math.floorMod(firstNanos - shiftNanos, periodNanos);
        return limiter.with(settings.with(TokenBucket.FIRST_REFILL, movedNanos));
    }

    /** Whether the phase can change what the policy does with this setting. */
    boolean matter(Spec<Algorithm> limiter) {
        return !clocks(limiter).isEmpty();
    }

    /** The shift for each run. The first is 0, and the ones that are most likely to be the worst come next. */
    long[] shiftsNanos(Spec<Algorithm> limiter) {
        LongSet shifts = new LongLinkedOpenHashSet(new long[] {0});
        clocks(limiter).forEach(clock -> shifts.addAll(shiftsByClock.computeIfAbsent(clock, this::shiftsFor)));
        return shifts.toLongArray();
    }

    /** The tuned rule's clocks come first. */
    private List<Clock> clocks(Spec<Algorithm> tuned) {
        List<Rule> rules = study.target().policy().rules();
        int own = study.target().ruleIndex();
        Stream<Clock> others = IntStream.range(0, rules.size())
                .filter(i -> i != own)
                .boxed()
                .flatMap(i -> clockShapes(rules.get(i)).map(shape -> clock(i, shape)));
        return Stream.concat(clockShapes(rules.get(own).with(tuned)).map(shape -> clock(own, shape)), others)
                .toList();
    }

    private Clock clock(int ruleIndex, Shape shape) {
        if (shape instanceof Shape.Bucket bucket) {
            long periodNanos = bucket.rate().periodNanos();
            long edgeNanos = bucket.firstRefillNanos().orElseThrow();
            return new Clock(ruleIndex, periodNanos, periodNanos, edgeNanos, false);
        }
        Shape.Window window = (Shape.Window) shape;
        long lengthNanos = window.lengthNanos();
        // Segments of unequal length repeat only with the whole window.
        long periodNanos = lengthNanos % window.segments() == 0 ? lengthNanos / window.segments() : lengthNanos;
        return new Clock(
                ruleIndex, lengthNanos, periodNanos, -startEpochNanos, window.counting() == Shape.Counting.WEIGHTED);
    }

    /** A count changes only when an edge passes a request, so an edge at each request covers every case. */
    private LongSet shiftsFor(Clock clock) {
        LongSet shifts = new LongLinkedOpenHashSet();
        int evenlySpaced = count;
        RequestsByKey requests = requestsOfRule.apply(clock.ruleIndex()).orElse(null);
        if (requests != null) {
            WorstEdge.of(requests, clock.windowNanos(), clock.weighted(), count / 2)
                    .forEach(edge -> shifts.add(clock.shiftToPutEdgeAt(edge.nanos())));
            LongSet atEachRequest = new LongLinkedOpenHashSet();
            for (int i = 0; i < requests.timeNanos.length && atEachRequest.size() <= count; i++) {
                atEachRequest.add(clock.shiftToPutEdgeAt(requests.timeNanos[i]));
            }
            if (atEachRequest.size() <= count) {
                shifts.addAll(atEachRequest);
                evenlySpaced = FEWEST_PHASES;
            }
        }
        for (int i = 0; i < evenlySpaced; i++) {
            shifts.add(ExactMath.mulDiv(clock.periodNanos(), i, evenlySpaced));
        }
        return shifts;
    }
}
