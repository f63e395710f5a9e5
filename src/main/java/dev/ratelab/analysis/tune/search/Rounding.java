package dev.ratelab.analysis.tune.search;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.ParameterRange;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.analysis.tune.trial.TrialRunner;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.model.field.Spec;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Finds the tightest setting in round numbers, and validates it on traffic that the search did not see. An exact optimum fits
 * the luck of one run. So generated traffic is checked on other seeds, and a log is split into an earlier and a later part.
 */
public final class Rounding {
    private static final int SEEDS = 5;
    private static final int TRAINING_PERCENT = 70;

    private final Study study;
    private final TrialRunner whole;
    private final Trial optimum;
    private final Split split;

    /** Traffic to check a setting on, and its name. */
    private record Validation(List<TrialRunner> runners, Message name) {
        List<Trial> check(Spec<Algorithm> limiter) {
            return runners.parallelStream()
                    .map(runner -> runner.atEveryPhase(limiter))
                    .toList();
        }
    }

    /**
     * @param training the traffic on which the round setting is chosen
     * @param goals the goals that the training traffic can measure
     * @param first checks the round setting
     * @param second checks the safer setting, which was chosen to pass the first check
     */
    private record Split(TrialRunner training, Goals goals, Validation first, Validation second) {}

    private Rounding(Study study, TrialRunner whole, Trial optimum) {
        this.study = study;
        this.whole = whole;
        this.optimum = optimum;
        split = splitLog()
                .orElseGet(() -> new Split(
                        whole,
                        study.goals(),
                        new Validation(seeds(1), Message.of("analysis.tune.answer.otherSeeds", SEEDS)),
                        new Validation(seeds(1 + SEEDS), Message.of("analysis.tune.answer.furtherSeeds", SEEDS))));
    }

    /** The solution that has this optimum. If no round setting meets the goals, the optimum is checked in its place. */
    public static Solution.Feasible around(Trial optimum, Study study, TrialRunner whole) {
        return new Solution.Feasible(optimum, new Rounding(study, whole, optimum).round());
    }

    /** It is empty unless there is a log, and each of its parts can measure some goal. */
    private Optional<Split> splitLog() {
        Traffic traffic = whole.traffic();
        long cutNanos = traffic.logs().isEmpty() ? 0 : cutNanos(traffic);
        if (cutNanos == 0) {
            return Optional.empty();
        }
        TrialRunner early = whole.on(traffic.with(traffic.recipe().seed(), Optional.of(cutNanos)));
        TrialRunner late = whole.checking(traffic, cutNanos);
        Goals earlyGoals = measurableOn(early);
        if (earlyGoals.measures().isEmpty() || measurableOn(late).measures().isEmpty()) {
            return Optional.empty();
        }
        // A log has no third part, so both checks use the later one.
        return Optional.of(new Split(
                early,
                earlyGoals,
                new Validation(List.of(late), Message.of("analysis.tune.answer.endOfLog", 100 - TRAINING_PERCENT)),
                new Validation(
                        List.of(late), Message.of("analysis.tune.answer.endOfLogSeen", 100 - TRAINING_PERCENT))));
    }

    /** A part of the traffic may have no figure for a goal, for example because it holds no abuse. */
    private Goals measurableOn(TrialRunner part) {
        Trial trial = part.atEveryPhase(optimum.limiter());
        Goals goals = study.goals();
        for (Measure measure : goals.measures()) {
            goals = trial.has(measure) ? goals : goals.without(measure);
        }
        return goals;
    }

    private List<TrialRunner> seeds(int first) {
        Traffic.Recipe recipe = whole.traffic().recipe();
        return IntStream.range(first, first + SEEDS)
                .mapToObj(i -> whole.checking(whole.traffic().with(recipe.seed() + i, recipe.durationNanos()), 0))
                .toList();
    }

    /** The time of the first request after the training share, or 0 if no request is earlier than that. */
    private static long cutNanos(Traffic traffic) {
        long skipped = traffic.expected() * TRAINING_PERCENT / 100;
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

    private RoundedSetting round() {
        OptimumSearch search = new OptimumSearch(study.withRanges(ParameterRange::rounded), split.goals());
        boolean anyRound =
                study.ranges().stream().noneMatch(range -> range.round().isEmpty());
        Optional<Trial> found = anyRound ? search.tightest(split.training(), trial -> {}) : Optional.empty();
        Spec<Algorithm> limiter = found.orElse(optimum).limiter();
        Trial trial = whole.atEveryPhase(limiter);
        List<Trial> checks = split.first().check(limiter);
        boolean holds = trial.meets(study.goals()) && checks.stream().allMatch(this::passes);
        Optional<RoundedSetting> safer = holds || !anyRound
                ? Optional.empty()
                : search.first(this::holdsEverywhere).map(this::safer);
        Message reason = found.map(this::reason)
                .orElseGet(() -> trainsOnWhole()
                        ? Message.of("analysis.tune.answer.noneRound")
                        : Message.of("analysis.tune.answer.noneRoundOnLog", TRAINING_PERCENT));
        return new RoundedSetting(trial, reason, split.first().name(), checks, holds, safer);
    }

    private boolean trainsOnWhole() {
        return split.training().equals(whole);
    }

    /** A check needs to meet only the goals that it can measure. Its description names the others. */
    private boolean passes(Trial check) {
        return !check.figures().exceed(study.goals());
    }

    private RoundedSetting safer(Spec<Algorithm> limiter) {
        Trial trial = whole.trial(limiter);
        List<Trial> checks = split.second().check(limiter);
        Message reason = Message.of(
                "analysis.tune.answer.saferReason",
                trial.describe(study.goals().measures()),
                split.first().name());
        boolean holds = checks.stream().allMatch(this::passes);
        return new RoundedSetting(trial, reason, split.second().name(), checks, holds, Optional.empty());
    }

    private boolean holdsEverywhere(Spec<Algorithm> limiter) {
        return !whole.locksOut(limiter)
                && whole.promising(limiter)
                && whole.trial(limiter).meets(study.goals())
                && split.first().runners().stream().allMatch(other -> passes(other.atEveryPhase(limiter)));
    }

    private Message reason(Trial trial) {
        Message figures = trial.describe(split.goals().measures());
        Message chosen = trainsOnWhole()
                ? Message.of("analysis.tune.answer.reason", figures)
                : Message.of("analysis.tune.answer.reasonOnLog", TRAINING_PERCENT, figures);
        return Message.sentences(
                List.of(chosen, stepTighter(trial.limiter()).map(this::whyNot).orElse(Message.NONE)));
    }

    private Message whyNot(Spec<Algorithm> limiter) {
        Trial trial = split.training().atEveryPhase(limiter);
        String setting = study.describe(limiter);
        long cost = whole.profile().largestCost();
        return trial.locksOut()
                ? Message.of("analysis.tune.answer.tighterLocksOut", setting, cost)
                : Message.of(
                        "analysis.tune.answer.tighterMisses", setting, trial.describe(trial.missed(split.goals())));
    }

    /** The nearest tighter setting that differs by one round step in one parameter. */
    private Optional<Spec<Algorithm>> stepTighter(Spec<Algorithm> limiter) {
        List<Spec<Algorithm>> neighbours = new ArrayList<>();
        for (int axis = 0; axis < study.ranges().size(); axis++) {
            String[] values =
                    study.ranges().stream().map(range -> range.valueIn(limiter)).toArray(String[]::new);
            List<String> round = study.ranges().get(axis).round();
            int at = round.indexOf(values[axis]);
            for (int next = Math.max(0, at - 1); next <= at + 1 && next < round.size(); next++) {
                values[axis] = round.get(next);
                study.setting(values).ifPresent(neighbours::add);
            }
        }
        Goals goals = study.goals();
        return neighbours.stream()
                .filter(next -> goals.allowance(next) < goals.allowance(limiter))
                .max(Comparator.comparingDouble(goals::allowance));
    }
}
