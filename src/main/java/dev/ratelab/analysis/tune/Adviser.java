package dev.ratelab.analysis.tune;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Requests;
import dev.ratelab.model.Spec;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Rounds the answer, and checks it on other seeds or on a later part of the log. */
final class Adviser {
    private static final int SEEDS = 5;
    private static final int SEEN_PERCENT = 70;

    private final Study study;
    private final Trials given;
    private final Progress progress;

    /** What the search for the advice may see. */
    private final Trials seen;

    private final String seenText;
    private final String unseenText;
    private final List<Judge> unseen;

    /** What a safer setting is checked on. A log has no third part to spare. */
    private final Supplier<List<Judge>> further;

    private final String furtherText;

    Adviser(Study study, Traffic traffic, Trials given, Progress progress) {
        this.study = study;
        this.given = given;
        this.progress = progress;
        Traffic.Recipe recipe = traffic.recipe();
        boolean timed = study.goalsAreTimed();
        boolean logged = recipe.sources().stream()
                .anyMatch(source -> !source.hidden() && source.settings().has(Source.LOG));
        long cutNanos = logged ? cutNanos(traffic) : 0;
        if (cutNanos > 0) {
            Traffic early = traffic.with(recipe.seed(), Optional.of(cutNanos));
            seen = new Trials(study.subject(), early, study.goals(), timed, progress);
            seenText = " on the first " + SEEN_PERCENT + "% of the log";
            unseenText = "the last " + (100 - SEEN_PERCENT) + "% of the log";
            List<Judge> later = List.of(new WholeRuns(study.subject(), traffic, study.goals(), timed, cutNanos));
            unseen = later;
            further = () -> later;
            furtherText = unseenText + ", which it was chosen to fit";
        } else {
            seen = given;
            seenText = "";
            unseenText = SEEDS + " other seeds";
            unseen = seeds(study, traffic, 1);
            further = () -> seeds(study, traffic, 1 + SEEDS);
            furtherText = SEEDS + " further seeds, which it was not chosen to fit";
        }
    }

    private static List<Judge> seeds(Study study, Traffic traffic, int first) {
        Traffic.Recipe recipe = traffic.recipe();
        return IntStream.range(first, first + SEEDS)
                .mapToObj(i -> traffic.with(recipe.seed() + i, recipe.durationNanos()))
                .<Judge>map(other -> new WholeRuns(study.subject(), other, study.goals(), study.goalsAreTimed(), 0))
                .toList();
    }

    /** When the request comes that has the seen share of all before it; 0 if that leaves nothing to see. */
    private static long cutNanos(Traffic traffic) {
        long skipped = traffic.expected() * SEEN_PERCENT / 100;
        long firstNanos = Durations.NEVER;
        for (Requests block : traffic.blocks()) {
            firstNanos = Math.min(firstNanos, block.timeNanos[0]);
            if (skipped < block.size) {
                return block.timeNanos[(int) skipped] == firstNanos ? 0 : block.timeNanos[(int) skipped];
            }
            skipped -= block.size;
        }
        return 0;
    }

    /** Where no round setting meets the goals, the exact optimum is checked in its place. */
    Advice advise(Trial best) {
        Goals goals = study.goals();
        Hunt round = new Hunt(
                study.subject().limiter(),
                study.knobs().stream().map(Knob::rounded).toList(),
                goals);
        boolean any = study.knobs().stream().noneMatch(knob -> knob.round().isEmpty());
        Optional<Trial> found = any ? round.tightest(seen, progress, trial -> {}) : Optional.empty();
        Spec<Algorithm> limiter = found.orElse(best).limiter();
        Trial trial = given.of(limiter, progress);
        List<Trial> checks = check(limiter, unseen);
        boolean holds = goals.metBy(trial) && checks.stream().allMatch(goals::metBy);
        Optional<Advice> safer = holds || !any
                ? Optional.empty()
                : round.first(this::holdsEverywhere).map(this::safer);
        String reason = found.map(this::reason)
                .orElse("No round setting meets the goals" + seenText
                        + ", so this is the exact optimum of the whole traffic.");
        return new Advice(trial, reason, unseenText, checks, holds, safer);
    }

    private List<Trial> check(Spec<Algorithm> limiter, List<Judge> judges) {
        return judges.parallelStream()
                .map(judge -> new Trial(limiter, judge.measure(limiter, progress)))
                .toList();
    }

    private Advice safer(Spec<Algorithm> limiter) {
        Trial trial = given.of(limiter, progress);
        List<Trial> checks = check(limiter, further.get());
        String reason = "It is the tightest round setting that meets the goals both on this traffic, with "
                + trial.describe(study.goals().measures()) + ", and on " + unseenText + ".";
        return new Advice(
                trial, reason, furtherText, checks, checks.stream().allMatch(study.goals()::metBy), Optional.empty());
    }

    private boolean holdsEverywhere(Spec<Algorithm> limiter) {
        Goals goals = study.goals();
        return given.promising(limiter, progress)
                && goals.metBy(given.of(limiter, progress))
                && unseen.stream().allMatch(judge -> goals.metBy(new Trial(limiter, judge.measure(limiter, progress))));
    }

    private String reason(Trial trial) {
        Goals goals = study.goals();
        return "It is the tightest round setting that meets the goals" + seenText + ", with "
                + trial.describe(goals.measures())
                + tighterNeighbour(trial.limiter())
                        .map(next -> "; a step tighter (" + study.describe(next.limiter()) + ") gives "
                                + next.describe(goals.missed(next)))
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
                            .mapToObj(i -> Knob.set(
                                    limiter, List.of(knob), knob.round().get(i)))
                            .flatMap(Optional::stream);
                })
                .filter(next -> goals.allowance(next) < goals.allowance(limiter))
                .max(Comparator.comparingDouble(goals::allowance))
                .map(next -> seen.of(next, progress));
    }
}
