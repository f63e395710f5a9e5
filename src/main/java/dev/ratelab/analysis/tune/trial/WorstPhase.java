package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.window.SlidingCounter;
import dev.ratelab.limiter.window.Windowed;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Spec;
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

/** Judges settings on one traffic, with each figure taken at the phase of the clock that is worst for it. */
final class WorstPhase {
    /** Up to this many requests, a sweep is cheap enough for settings that miss the goals too. */
    private static final long ALWAYS_SWEPT = 20_000;

    /** The given phase, and that of the {@link WorstEdge}. */
    private static final int ALWAYS_RUN = 2;

    private final TunedRule target;
    private final Policy policy;
    private final Goals goals;
    private final RunSetup setup;
    private final TrialRunner.Purpose use;

    private final boolean keyByKey;
    private final Progress regrouping;
    private final ClockPhases phases;
    private final Evaluator judge;

    /** By rule. The references are soft, because the checks on other seeds would otherwise hold ten copies. */
    private final Map<Integer, SoftReference<RequestsByKey>> regrouped = new HashMap<>();

    WorstPhase(
            Study study,
            Traffic traffic,
            long requests,
            TrialRunner.Purpose use,
            boolean canRegroup,
            Progress progress) {
        this.use = use;

        target = study.target();
        policy = target.policy();
        goals = study.goals();
        setup = target.setup(traffic);
        regrouping = progress;
        keyByKey = canRegroup && KeyRuns.suits(target, traffic);
        phases = new ClockPhases(
                target,
                traffic.startEpochNanos(),
                requests,
                rule -> canRegroup ? Optional.of(requests(rule)) : Optional.empty());
        judge = keyByKey && use.searches() && !use.timed()
                ? new KeyRuns(policy, requests(target.ruleIndex()), traffic.startEpochNanos())
                : new WholeRuns(target, setup, goals, use.timed(), use.fromNanos());
    }

    private synchronized RequestsByKey requests(int ruleIndex) {
        SoftReference<RequestsByKey> kept = regrouped.get(ruleIndex);
        RequestsByKey requests = kept == null ? null : kept.get();
        if (requests == null) {
            requests = new RequestsByKey(
                    setup, ruleIndex, RequestCounts.kinds(setup.traffic(), goals), use.fromNanos(), regrouping);
            regrouped.put(ruleIndex, new SoftReference<>(requests));
        }
        return requests;
    }

    /** The requests, if a {@link PhaseSweep} can judge this limiter on them. */
    private Optional<RequestsByKey> sweepable(Spec<Algorithm> limiter) {
        return keyByKey && PhaseSweep.suits(limiter)
                ? Optional.of(requests(target.ruleIndex())).filter(keyed -> keyed.smallestCost == keyed.largestCost)
                : Optional.empty();
    }

    /** A {@link Trial}'s values. Unless they are wanted in full, a setting that has missed a goal is tried no further. */
    double[] measure(Spec<Algorithm> limiter, boolean inFull, Progress progress) {
        Optional<RequestsByKey> sweepable = sweepable(limiter);
        if (sweepable.isPresent() && !use.timed()) {
            if (!inFull && sweepable.get().timeNanos.length > ALWAYS_SWEPT) {
                double[] given = judge.measure(limiter, 0, progress);
                if (goals.exceededBy(given)) {
                    return given;
                }
            }
            return sweep(sweepable.get(), limiter, progress);
        }
        long[] shiftsNanos = phases.shiftsNanos(limiter);
        double[] worst = judge.measure(limiter, 0, progress);
        for (int i = 1; i < shiftsNanos.length && (inFull || i < ALWAYS_RUN || !goals.exceededBy(worst)); i++) {
            worst = Trial.worse(worst, judge.measure(limiter, shiftsNanos[i], progress));
        }
        if (sweepable.isPresent()) {
            double[] exact = sweep(sweepable.get(), limiter, progress);
            for (Measure measure : Measure.values()) {
                worst[measure.ordinal()] = (measure.timed() ? worst : exact)[measure.ordinal()];
            }
        }
        return worst;
    }

    private double[] sweep(RequestsByKey requests, Spec<Algorithm> limiter, Progress progress) {
        progress.advanced(requests.timeNanos.length);
        return PhaseSweep.measure(requests, policy.limiterOnNode(Rule.of(limiter)), use.fromNanos());
    }

    /** {@link #measure} for several limiters at once, if that is quicker than one by one. */
    Optional<List<double[]>> measureTogether(List<Spec<Algorithm>> limiters, Progress progress) {
        return (judge instanceof KeyRuns && limiters.stream().noneMatch(phases::matter))
                ? Optional.of(judge.measureAll(limiters, progress))
                : Optional.empty();
    }

    /** The smallest amount that has room for every request at every phase. */
    long leastAmount(Spec<Algorithm> boundless, Progress progress) {
        if (keyByKey && boundless.type() instanceof Windowed && ClockPhases.followsClock(boundless)) {
            long windowNanos = boundless.settings().get(Algorithm.WINDOW);
            return WorstEdge.of(
                            requests(target.ruleIndex()), windowNanos, boundless.type() instanceof SlidingCounter, 1)
                    .stream()
                    .mapToLong(WorstEdge::need)
                    .max()
                    .orElse(1);
        }
        return Arrays.stream(phases.shiftsNanos(boundless))
                .map(shiftNanos -> judge.leastAmount(boundless, shiftNanos, progress))
                .max()
                .orElseThrow();
    }

    /** False for a setting that is found to lose too much before any other phase is tried. */
    boolean promising(Spec<Algorithm> limiter, Progress progress) {
        return (judge instanceof KeyRuns && phases.matter(limiter))
                ? !goals.losesTooMuch(judge.measure(limiter, 0, progress))
                : judge.promising(limiter, progress);
    }

    /** What holds at each phase holds for the worst of them. */
    boolean monotonic(Spec<Algorithm> limiter) {
        return judge.monotonic(limiter);
    }
}
