package dev.ratelab.analysis.tune;

import dev.ratelab.analysis.tune.search.GoalConflict;
import dev.ratelab.analysis.tune.search.OptimumSearch;
import dev.ratelab.analysis.tune.search.Rounding;
import dev.ratelab.analysis.tune.search.SettingsGrid;
import dev.ratelab.analysis.tune.search.Solution;
import dev.ratelab.analysis.tune.study.DefaultRanges;
import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.trial.TrafficProfile;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.analysis.tune.trial.TrialRunner;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Words;
import dev.ratelab.traffic.Traffic;
import java.util.Optional;

/** Answers a {@link Study}: first its map, then the setting to choose. */
public final class Tuner {
    /** Up to this many requests, measuring everything costs too little to be worth choosing. */
    private static final long ALWAYS_TIMED = 3000;

    /** Requests × settings that a search may have to run one by one: an hour or so. */
    private static final double MOST_WORK = 2e11;

    /** With more requests than this, the first picture is made from the start of the traffic alone. */
    private static final long SKETCHED = 200_000;

    private static final int SKETCH_PARTS = 32;

    private final Study study;
    private final Traffic traffic;
    private final TrafficProfile demand;
    private final SettingsGrid grid;
    private final Progress settings;

    /** Only asks whether the work is still wanted, since progress is counted in settings. */
    private final Progress requests;

    private final TrialRunner forMap;
    private final TrialRunner forGoals;

    /** The progress is told of each setting that is tried. */
    public Tuner(Study asked, Traffic traffic, Progress progress) {
        this.traffic = traffic;
        settings = progress;
        requests = unused -> progress.advanced(0);
        demand = new TrafficProfile(asked.target(), traffic, asked.goals(), requests);
        demand.check(asked, traffic);
        boolean goalsTimed = asked.goalsAreTimed();
        boolean small = !traffic.reacts()
                && traffic.expected() <= ALWAYS_TIMED
                && !asked.target().followsClock();
        forGoals = new TrialRunner(asked, demand, traffic, TrialRunner.Purpose.search(goalsTimed), requests);
        forMap = !goalsTimed && (small || asked.colour().timed())
                ? new TrialRunner(asked, demand, traffic, TrialRunner.Purpose.search(true), requests)
                : forGoals;
        study = widened(asked, demand, forGoals, requests);
        grid = new SettingsGrid(study);
        long count = Study.settings(study.ranges());
        if ((double) count * traffic.expected() > MOST_WORK
                && hunt().monotonicKnob(forGoals).isEmpty()) {
            throw new InputException(
                    Numbers.grouped(count) + " settings on " + Words.count(traffic.expected(), "request")
                            + " are too many to try one by one; narrow the ranges, or list the values to try");
        }
    }

    /** Ranges around a setting that is too small for a legitimate request would hold no answer. */
    private static Study widened(Study study, TrafficProfile demand, TrialRunner trials, Progress progress) {
        Spec<Algorithm> limiter = study.target().limiter();
        if (!demand.isLockedOutBy(limiter)) {
            return study;
        }
        long centre = Math.max(
                demand.largestCost() * study.target().policy().stores(),
                trials.leastAmount(limiter, progress).orElse(0) / DefaultRanges.REACH + 1);
        double stretch =
                Math.max(1, (double) centre / study.target().rule().gauge().full());
        return new Study(
                study.target(),
                study.ranges().stream()
                        .map(range -> DefaultRanges.widened(range, limiter, stretch))
                        .toList(),
                study.goals(),
                study.colour());
    }

    private OptimumSearch hunt() {
        return new OptimumSearch(study.target().limiter(), study.ranges(), study.goals());
    }

    boolean measuresAbuse() {
        return demand.hasAbuse();
    }

    public SettingsGrid grid() {
        return grid;
    }

    /** Fills the map, and calls the listener as each finer picture is complete. */
    public SettingsGrid fill(Runnable passed) {
        if (grid.done() == 0) {
            if (traffic.expected() > SKETCHED) {
                Traffic start = traffic.with(
                        traffic.recipe().seed(), Optional.of(Math.max(1, traffic.endNanos() / SKETCH_PARTS)));
                grid.sketch(new TrialRunner(study, demand, start, forMap.purpose, requests), requests);
                passed.run();
            }
            grid.fill(forMap, requests, settings, passed);
        }
        return grid;
    }

    /** Any setting, with the measures that the map has. */
    public Trial trial(Spec<Algorithm> limiter, Progress progress) {
        return forMap.atEveryPhase(limiter, progress);
    }

    /** Finds the optimum. If there is none it fills the map too, for the trade-offs that the search skipped. */
    public Solution solve() {
        GoalConflict.Watch watch = new GoalConflict.Watch(study.goals());
        Optional<Trial> best = hunt().tightest(forGoals, requests, trial -> {
            watch.accept(trial);
            settings.advanced(1);
        });
        if (best.isPresent()) {
            return advise(best.get());
        }
        if (hunt().first(limiter -> true).isEmpty()) {
            throw new InputException("no setting in the range is possible with the limiter's other parameters");
        }
        fill(() -> {}).trials().forEach(watch);
        return new Solution.Infeasible(watch.conflict(limiter -> trial(limiter, requests)));
    }

    Solution.Feasible advise(Trial best) {
        return new Solution.Feasible(best, new Rounding(study, demand, traffic, forGoals, best, requests).advise());
    }

    /** What this tuner's answer rests on, and what it leaves out. */
    public Remarks remarks(Solution answer) {
        Optional<Trial> best = answer instanceof Solution.Feasible met ? Optional.of(met.best()) : Optional.empty();
        Spec<Algorithm> shown = answer instanceof Solution.Feasible met
                ? met.recommended().limiter()
                : study.target().limiter();
        return new Remarks(
                Remarks.basis(study, traffic),
                lockOut(answer, best),
                OtherLoss.of(study.target(), shown, traffic, requests),
                new HeavyClientSearch(study, traffic, requests).find(best));
    }

    /** Present if the answer would be another but for the largest legitimate request. */
    private Optional<Remarks.LockOut> lockOut(Solution answer, Optional<Trial> best) {
        if (demand.largestCost() == 1) {
            return Optional.empty();
        }
        Goals goals = study.goals();
        double most = best.map(trial -> goals.allowance(trial.limiter())).orElse(Double.POSITIVE_INFINITY);
        Optional<Trial> tighter = hunt().first(limiter -> goals.allowance(limiter) < most
                        && forGoals.locksOut(limiter)
                        && forGoals.promising(limiter, requests)
                        && goals.missed(forGoals.trial(limiter, requests)).isEmpty())
                .map(limiter -> forGoals.trial(limiter, requests));
        boolean noneFits = answer instanceof Solution.Infeasible unmet
                && unmet.conflict().clashes().isEmpty();
        return tighter.isPresent() || noneFits
                ? Optional.of(new Remarks.LockOut(demand.largestCost(), noneFits ? Optional.empty() : tighter))
                : Optional.empty();
    }

    /** The tightest setting that meets the goals, without advice. */
    Optional<Trial> best() {
        return hunt().tightest(forGoals, requests, trial -> {});
    }
}
