package dev.ratelab.analysis.tune;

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
final class Adviser {
    private static final int SEEDS = 5;
    private static final int SEEN_PERCENT = 70;

    private final Study study;
    private final Demand demand;
    private final Traffic traffic;
    private final Trials given;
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
            Trials seen,
            Goals seenGoals,
            String seenText,
            List<Trials> unseen,
            String unseenText,
            List<Trials> further,
            String furtherText) {}

    Adviser(Study study, Demand demand, Traffic traffic, Trials given, Trial best, Progress progress) {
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
        Trials early = new Trials(
                study, demand, traffic.with(traffic.recipe().seed(), Optional.of(cutNanos)), given.use, progress);
        Trials late = new Trials(study, demand, traffic, Trials.Use.check(given.use.timed(), cutNanos), progress);
        Goals earlyGoals = study.goals().measuredBy(early.inFull(best.limiter(), progress));
        Goals lateGoals = study.goals().measuredBy(late.inFull(best.limiter(), progress));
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

    private List<Trials> seeds(int first) {
        Traffic.Recipe recipe = traffic.recipe();
        return IntStream.range(first, first + SEEDS)
                .mapToObj(i -> traffic.with(recipe.seed() + i, recipe.durationNanos()))
                .map(other -> new Trials(study, demand, other, Trials.Use.check(given.use.timed(), 0), progress))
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
    Advice advise() {
        OptimumSearch round = new OptimumSearch(
                study.subject().limiter(),
                study.knobs().stream().map(TunedParameter::rounded).toList(),
                plan.seenGoals());
        boolean any = study.knobs().stream().noneMatch(knob -> knob.round().isEmpty());
        Optional<Trial> found = any ? round.tightest(plan.seen(), progress, trial -> {}) : Optional.empty();
        Spec<Algorithm> limiter = found.orElse(best).limiter();
        Trial trial = given.inFull(limiter, progress);
        List<Trial> checks = check(limiter, plan.unseen());
        boolean holds = study.goals().metBy(trial) && checks.stream().allMatch(this::passes);
        Optional<Advice> safer = holds || !any
                ? Optional.empty()
                : round.first(this::holdsEverywhere).map(this::safer);
        String reason = found.map(this::reason)
                .orElse("No round setting meets the goals" + plan.seenText()
                        + ", so this is the exact optimum of the whole traffic.");
        return new Advice(trial, reason, plan.unseenText(), checks, holds, safer);
    }

    private List<Trial> check(Spec<Algorithm> limiter, List<Trials> others) {
        return others.parallelStream()
                .map(other -> other.inFull(limiter, progress))
                .toList();
    }

    /** A check is held only to the goals that it measures, and its description names the others. */
    private boolean passes(Trial check) {
        return !study.goals().exceededBy(check.values());
    }

    private Advice safer(Spec<Algorithm> limiter) {
        Trial trial = given.of(limiter, progress);
        List<Trial> checks = check(limiter, plan.further());
        String reason = "It is the tightest round setting that meets the goals both on this traffic, with "
                + trial.describe(study.goals().measures()) + ", and on " + plan.unseenText() + ".";
        return new Advice(
                trial, reason, plan.furtherText(), checks, checks.stream().allMatch(this::passes), Optional.empty());
    }

    private boolean holdsEverywhere(Spec<Algorithm> limiter) {
        return !given.locksOut(limiter)
                && given.promising(limiter, progress)
                && study.goals().metBy(given.of(limiter, progress))
                && plan.unseen().stream().allMatch(other -> passes(other.inFull(limiter, progress)));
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
        return study.knobs().stream()
                .flatMap(knob -> {
                    int at = knob.round().indexOf(limiter.settings().text(knob.param()));
                    return IntStream.of(at - 1, at + 1)
                            .filter(i -> i >= 0 && i < knob.round().size())
                            .mapToObj(i -> TunedParameter.set(
                                    limiter, List.of(knob), knob.round().get(i)))
                            .flatMap(Optional::stream);
                })
                .filter(next -> goals.allowance(next) < goals.allowance(limiter))
                .max(Comparator.comparingDouble(goals::allowance))
                .map(next -> plan.seen().inFull(next, progress));
    }
}
