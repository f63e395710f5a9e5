package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Progress;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.traffic.Traffic;
import java.lang.ref.SoftReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Measures settings on one end of the traffic. Each figure is taken at the phase of the clock that is worst for it. */
final class WorstPhase {
    /** Up to this many requests, a sweep is so quick that it is also made for settings that already miss a goal. */
    private static final long ALWAYS_SWEPT_REQUESTS = 20_000;

    /** The given phase and that of the {@link WorstEdge} are run for every setting. */
    private static final int ALWAYS_RUN_PHASES = 2;

    private final TrialRunner.Context context;
    private final TunedRule target;
    private final Goals goals;
    private final RunSetup setup;
    private final byte[] kinds;
    private final boolean keysIndependent;
    private final ClockPhases phases;
    private final WholeRuns wholeRuns;
    private final @Nullable KeyRuns keyRuns;
    /** By rule. The references are soft, because the checks on other seeds would otherwise hold ten copies. */
    private final Map<Integer, SoftReference<RequestsByKey>> grouped = new HashMap<>();

    WorstPhase(TrialRunner.Context context, Traffic traffic, boolean canGroup) {
        this.context = context;
        target = context.study().target();
        goals = context.study().goals();
        setup = target.setup(traffic);
        kinds = RequestCounts.kinds(traffic, goals);
        keysIndependent = canGroup && KeyRuns.suits(target, traffic);
        phases = new ClockPhases(context, traffic, rule -> canGroup ? Optional.of(requests(rule)) : Optional.empty());
        wholeRuns = new WholeRuns(context, setup, kinds);
        boolean byKey = keysIndependent && context.manySettings() && !context.timed();
        keyRuns = byKey ? new KeyRuns(target.policy(), requests(target.ruleIndex()), traffic.startEpochNanos()) : null;
    }

    private Figures run(Spec<Algorithm> limiter, long shiftNanos, Progress own) {
        return keyRuns == null
                ? wholeRuns.measure(limiter, shiftNanos, own)
                : keyRuns.measure(limiter, shiftNanos, own);
    }

    private synchronized RequestsByKey requests(int ruleIndex) {
        SoftReference<RequestsByKey> kept = grouped.get(ruleIndex);
        RequestsByKey requests = kept == null ? null : kept.get();
        if (requests == null) {
            requests = new RequestsByKey(setup, ruleIndex, kinds, context.fromNanos(), context.progress());
            grouped.put(ruleIndex, new SoftReference<>(requests));
        }
        return requests;
    }

    /** Unless every phase is wanted, a setting that has missed a goal is not tried at further phases. */
    Figures measure(Spec<Algorithm> limiter, boolean everyPhase, Progress own) {
        RequestsByKey requests = keysIndependent && PhaseSweep.suits(limiter) ? requests(target.ruleIndex()) : null;
        if (requests == null || requests.smallestCost != requests.largestCost) {
            return runPhases(limiter, everyPhase, own);
        }
        if (!context.timed() && !everyPhase && requests.timeNanos.length > ALWAYS_SWEPT_REQUESTS) {
            Figures given = run(limiter, 0, own);
            if (given.exceed(goals)) {
                return given;
            }
        }
        own.advanced(requests.timeNanos.length);
        Spec<Algorithm> onNode = target.policy().limiterOnNode(Rule.of(limiter));
        Figures swept = new PhaseSweep(requests, onNode, context.fromNanos()).worst();
        if (context.timed()) {
            Figures runs = runPhases(limiter, everyPhase, own);
            Stream.of(Measure.values()).filter(Measure::timed).forEach(each -> swept.set(each, runs.get(each)));
        }
        return swept;
    }

    private Figures runPhases(Spec<Algorithm> limiter, boolean everyPhase, Progress own) {
        long[] shiftsNanos = phases.shiftsNanos(limiter);
        Figures worst = run(limiter, 0, own);
        for (int i = 1; i < shiftsNanos.length && (everyPhase || i < ALWAYS_RUN_PHASES || !worst.exceed(goals)); i++) {
            worst = worst.worse(run(limiter, shiftsNanos[i], own));
        }
        return worst;
    }

    boolean canMeasureTogether(List<Spec<Algorithm>> limiters) {
        return keyRuns != null && limiters.stream().noneMatch(phases::matter);
    }

    List<Figures> measureTogether(List<Spec<Algorithm>> limiters) {
        return Objects.requireNonNull(keyRuns).measureAll(limiters, context.progress());
    }

    /** The smallest capacity that has room for every request at every phase. */
    long leastCapacity(Spec<Algorithm> unlimited) {
        if (keysIndependent && Capacities.shape(unlimited) instanceof Shape.Window window && window.followsClock()) {
            boolean weighted = window.counting() == Shape.Counting.WEIGHTED;
            List<WorstEdge.Edge> edges = WorstEdge.of(requests(target.ruleIndex()), window.lengthNanos(), weighted, 1);
            return edges.isEmpty() ? 1 : edges.get(0).need();
        }
        LongUnaryOperator atShift = nanos -> keyRuns == null
                ? wholeRuns.leastCapacity(unlimited, nanos, context.progress())
                : keyRuns.leastCapacity(unlimited, nanos);
        return LongStream.of(phases.shiftsNanos(unlimited)).map(atShift).max().orElseThrow();
    }

    /** It is false for a setting that loses too much at the given phase, where that is quick to find. */
    boolean promising(Spec<Algorithm> limiter) {
        return keyRuns == null
                ? wholeRuns.promising(limiter, context.progress())
                : !phases.matter(limiter)
                        || !run(limiter, 0, context.progress()).loseTooMuch(goals);
    }

    /** If losses never grow with the capacity at each phase, neither does the worst of them. */
    boolean monotonic(Spec<Algorithm> limiter) {
        return keyRuns != null && keyRuns.monotonic(limiter);
    }
}
