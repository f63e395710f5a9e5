package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Progress;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.traffic.Traffic;
import java.lang.ref.SoftReference;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Measures settings on one end of the traffic. Each figure is taken at the phase of the clock that is worst for it. */
final class WorstPhase {
    /** Up to this many requests, a sweep is so quick that it is also made for settings that already miss a goal. */
    private static final long ALWAYS_SWEPT_REQUESTS = 20_000;

    /** The given phase and that of the {@link WorstEdge} are run for every setting. */
    private static final int ALWAYS_RUN_PHASES = 2;

    private final TunedRule target;
    private final Policy policy;
    private final Goals goals;
    private final RunSetup setup;
    private final TrialRunner.Purpose purpose;
    private final boolean keysIndependent;
    private final Progress progress;
    private final ClockPhases phases;
    private final Evaluator evaluator;

    /** By rule. The references are soft, because the checks on other seeds would otherwise hold ten copies. */
    private final Map<Integer, SoftReference<RequestsByKey>> grouped = new HashMap<>();

    WorstPhase(TrialRunner runner, Traffic traffic, boolean canGroup) {
        purpose = runner.purpose;
        progress = runner.progress;
        Study study = runner.study;
        target = study.target();
        policy = target.policy();
        goals = study.goals();
        setup = target.setup(traffic);
        keysIndependent = canGroup && KeyRuns.suits(target, traffic);
        IntFunction<Optional<RequestsByKey>> byRule = rule -> canGroup ? Optional.of(requests(rule)) : Optional.empty();
        phases = new ClockPhases(
                target, traffic.startEpochNanos(), runner.profile().requests(), byRule);
        evaluator = keysIndependent && purpose.manySettings() && !purpose.timed()
                ? new KeyRuns(policy, requests(target.ruleIndex()), traffic.startEpochNanos())
                : new WholeRuns(study, setup, purpose);
    }

    private synchronized RequestsByKey requests(int ruleIndex) {
        SoftReference<RequestsByKey> kept = grouped.get(ruleIndex);
        RequestsByKey requests = kept == null ? null : kept.get();
        if (requests == null) {
            byte[] kinds = RequestCounts.kinds(setup.traffic(), goals);
            requests = new RequestsByKey(setup, ruleIndex, kinds, purpose.fromNanos(), progress);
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
        if (!purpose.timed() && !everyPhase && requests.timeNanos.length > ALWAYS_SWEPT_REQUESTS) {
            Figures given = evaluator.measure(limiter, 0, own);
            if (given.exceed(goals)) {
                return given;
            }
        }
        own.advanced(requests.timeNanos.length);
        Figures swept = PhaseSweep.measure(requests, policy.limiterOnNode(Rule.of(limiter)), purpose.fromNanos());
        if (purpose.timed()) {
            Figures runs = runPhases(limiter, everyPhase, own);
            Stream.of(Measure.values()).filter(Measure::timed).forEach(each -> swept.set(each, runs.get(each)));
        }
        return swept;
    }

    private Figures runPhases(Spec<Algorithm> limiter, boolean everyPhase, Progress own) {
        long[] shiftsNanos = phases.shiftsNanos(limiter);
        Figures worst = evaluator.measure(limiter, 0, own);
        for (int i = 1; i < shiftsNanos.length && (everyPhase || i < ALWAYS_RUN_PHASES || !worst.exceed(goals)); i++) {
            worst = worst.worse(evaluator.measure(limiter, shiftsNanos[i], own));
        }
        return worst;
    }

    /** Measures several limiters at once. It is empty if that would be no quicker than one by one. */
    Optional<List<Figures>> measureTogether(List<Spec<Algorithm>> limiters) {
        return evaluator instanceof KeyRuns runs && limiters.stream().noneMatch(phases::matter)
                ? Optional.of(runs.measureAll(limiters, progress))
                : Optional.empty();
    }

    /** The smallest capacity that has room for every request at every phase. */
    long leastCapacity(Spec<Algorithm> unlimited) {
        if (keysIndependent && Capacities.shape(unlimited) instanceof Shape.Window window && window.followsClock()) {
            boolean weighted = window.counting() == Shape.Counting.WEIGHTED;
            List<WorstEdge.Edge> edges = WorstEdge.of(requests(target.ruleIndex()), window.lengthNanos(), weighted, 1);
            return edges.isEmpty() ? 1 : edges.get(0).need();
        }
        return Arrays.stream(phases.shiftsNanos(unlimited))
                .map(shiftNanos -> evaluator.leastCapacity(unlimited, shiftNanos, progress))
                .max()
                .orElseThrow();
    }

    /** It is false for a setting that loses too much at the given phase, where that is quicker to find than its figures. */
    boolean promising(Spec<Algorithm> limiter) {
        return evaluator instanceof WholeRuns runs
                ? runs.promising(limiter, progress)
                : !phases.matter(limiter)
                        || !evaluator.measure(limiter, 0, progress).loseTooMuch(goals);
    }

    /** If losses never grow with the capacity at each phase, neither does the worst of them. */
    boolean monotonic(Spec<Algorithm> limiter) {
        return evaluator instanceof KeyRuns runs && runs.monotonic(limiter);
    }
}
