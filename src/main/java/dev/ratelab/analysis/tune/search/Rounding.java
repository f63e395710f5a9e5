package dev.ratelab.analysis.tune.search;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.ParameterRange;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.trial.TrafficProfile;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.analysis.tune.trial.TrialRunner;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.model.Spec;
import dev.ratelab.traffic.Traffic;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Rounds the answer, and checks it on other seeds or on a later part of the log. */
public final class Rounding {
    private static final int SEEDS = 5;
    private static final int SEEN_PERCENT = 70;

    private final Study study;
    private final TrafficProfile demand;
    private final Traffic traffic;
    private final TrialRunner given;
    private final Trial best;
    private final Progress progress;
    private final Plan plan;

    /**
     * What the advice is chosen on and checked on.
     *
     * @param seenGoals those that the seen traffic can measure
     * @param further what a safer setting is checked on
     */
    private record Plan(
            TrialRunner seen,
            Goals seenGoals,
            String seenText,
            List<TrialRunner> unseen,
            String unseenText,
            List<TrialRunner> further,
            String furtherText) {}

    public Rounding(
            Study study, TrafficProfile demand, Traffic traffic, TrialRunner given, Trial best, Progress progress) {
        this.study = study;
        this.demand = demand;
        this.traffic = traffic;
        this.given = given;
        this.best = best;
        this.progress = progress;
        plan = splitLog()
                .orElseGet(() -> new Plan(
                        given,
                        study.goals(),
                        "",
                        seeds(1),
                        SEEDS + " other seeds",
                        seeds(1 + SEEDS),
                        SEEDS + " further seeds, which it was not chosen to fit"));
    }

    /** Empty unless there is a log, and each of its parts measures some goal. A log has no third part to spare. */
    private Optional<Plan> splitLog() {
        long cutNanos = traffic.logs().isEmpty() ? 0 : cutNanos(traffic);
        if (cutNanos == 0) {
            return Optional.empty();
        }
        TrialRunner early = new TrialRunner(
                study, demand, traffic.with(traffic.recipe().seed(), Optional.of(cutNanos)), given.purpose, progress);
        TrialRunner late = new TrialRunner(
                study, demand, traffic, TrialRunner.Purpose.check(given.purpose.timed(), cutNanos), progress);
        Goals earlyGoals = study.goals().measuredBy(early.atEveryPhase(best.limiter(), progress));
        Goals lateGoals = study.goals().measuredBy(late.atEveryPhase(best.limiter(), progress));
        String lateText = "the last " + (100 - SEEN_PERCENT) + "% of the log";
        return earlyGoals.measures().isEmpty() || lateGoals.measures().isEmpty()
                ? Optional.empty()
                : Optional.of(new Plan(
                        early,
                        earlyGoals,
                        " on the first " + SEEN_PERCENT + "% of the log",
                        List.of(late),
                        lateText,
                        List.of(late),
                        lateText + ", which it was chosen to fit"));
    }

    private List<TrialRunner> seeds(int first) {
        Traffic.Recipe recipe = traffic.recipe();
        return IntStream.range(first, first + SEEDS)
                .mapToObj(i -> traffic.with(recipe.seed() + i, recipe.durationNanos()))
                .map(other -> new TrialRunner(
                        study, demand, other, TrialRunner.Purpose.check(given.purpose.timed(), 0), progress))
                .toList();
    }

    /** When the request comes that has the seen share of all before it; 0 if that leaves nothing to see. */
    private static long cutNanos(Traffic traffic) {
        long skipped = traffic.expected() * SEEN_PERCENT / 100;
        long firstNanos = Durations.NEVER;
        for (RequestBlock block : traffic.blocks()) {
            firstNanos = Math.min(firstNanos, block.timeNanos[0]);
            if (skipped < block.size) {
                return block.timeNanos[(int) skipped] == firstNanos ? 0 : block.timeNanos[(int) skipped];
            }
            skipped -= block.size;
        }
        return 0;
    }

    /** Where no round setting meets the goals, the exact optimum is checked in its place. */
    public RoundedSetting advise() {
        OptimumSearch round = new OptimumSearch(
                study.target().limiter(),
                study.ranges().stream().map(ParameterRange::rounded).toList(),
                plan.seenGoals());
        boolean any = study.ranges().stream().noneMatch(range -> range.round().isEmpty());
        Optional<Trial> found = any ? round.tightest(plan.seen(), progress, trial -> {}) : Optional.empty();
        Spec<Algorithm> limiter = found.orElse(best).limiter();
        Trial trial = given.atEveryPhase(limiter, progress);
        List<Trial> checks = check(limiter, plan.unseen());
        boolean holds = study.goals().metBy(trial) && checks.stream().allMatch(this::passes);
        Optional<RoundedSetting> safer = holds || !any
                ? Optional.empty()
                : round.first(this::holdsEverywhere).map(this::safer);
        String reason = found.map(this::reason)
                .orElse("No round setting meets the goals" + plan.seenText()
                        + ", so this is the exact optimum of the whole traffic.");
        return new RoundedSetting(trial, reason, plan.unseenText(), checks, holds, safer);
    }

    private List<Trial> check(Spec<Algorithm> limiter, List<TrialRunner> others) {
        return others.parallelStream()
                .map(other -> other.atEveryPhase(limiter, progress))
                .toList();
    }

    /** A check is held only to the goals that it measures, and its description names the others. */
    private boolean passes(Trial check) {
        return !study.goals().exceededBy(check.values());
    }

    private RoundedSetting safer(Spec<Algorithm> limiter) {
        Trial trial = given.trial(limiter, progress);
        List<Trial> checks = check(limiter, plan.further());
        String reason = "It is the tightest round setting that meets the goals both on this traffic, with "
                + trial.describe(study.goals().measures()) + ", and on " + plan.unseenText() + ".";
        return new RoundedSetting(
                trial, reason, plan.furtherText(), checks, checks.stream().allMatch(this::passes), Optional.empty());
    }

    private boolean holdsEverywhere(Spec<Algorithm> limiter) {
        return !given.locksOut(limiter)
                && given.promising(limiter, progress)
                && study.goals().metBy(given.trial(limiter, progress))
                && plan.unseen().stream().allMatch(other -> passes(other.atEveryPhase(limiter, progress)));
    }

    private String reason(Trial trial) {
        Goals goals = plan.seenGoals();
        return "It is the tightest round setting that meets the goals" + plan.seenText() + ", with "
                + trial.describe(goals.measures())
                + tighterNeighbour(trial.limiter())
                        .map(next -> "; a step tighter (" + study.describe(next.limiter()) + ") "
                                + (next.locksOut()
                                        ? "could never fit a request of cost " + Numbers.grouped(demand.largestCost())
                                        : "gives " + next.describe(goals.missed(next))))
                        .orElse("")
                + ".";
    }

    /** The nearest tighter setting that is one round step away. */
    private Optional<Trial> tighterNeighbour(Spec<Algorithm> limiter) {
        Goals goals = study.goals();
        return study.ranges().stream()
                .flatMap(range -> {
                    int at = range.round().indexOf(limiter.settings().text(range.param()));
                    return IntStream.of(at - 1, at + 1)
                            .filter(i -> i >= 0 && i < range.round().size())
                            .mapToObj(i -> ParameterRange.set(
                                    limiter, List.of(range), range.round().get(i)))
                            .flatMap(Optional::stream);
                })
                .filter(next -> goals.allowance(next) < goals.allowance(limiter))
                .max(Comparator.comparingDouble(goals::allowance))
                .map(next -> plan.seen().atEveryPhase(next, progress));
    }
}
