package dev.ratelab.analysis.tune;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Words;
import dev.ratelab.traffic.Traffic;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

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
    private final Landscape landscape;
    private final Progress settings;

    /** Only asks whether the work is still wanted, since progress is counted in settings. */
    private final Progress requests;

    private final Trials forMap;
    private final Trials forGoals;

    /** The progress is told of each setting that is tried. */
    public Tuner(Study study, Traffic traffic, Progress progress) {
        study.check(traffic);
        this.study = study;
        this.traffic = traffic;
        settings = progress;
        requests = unused -> progress.advanced(0);
        landscape = new Landscape(study);
        boolean goalsTimed = study.goalsAreTimed();
        boolean mapTimed =
                goalsTimed || study.colour().timed() || (!traffic.reacts() && traffic.expected() <= ALWAYS_TIMED);
        forGoals = new Trials(study.subject(), traffic, study.goals(), goalsTimed, requests);
        forMap =
                mapTimed == goalsTimed ? forGoals : new Trials(study.subject(), traffic, study.goals(), true, requests);
        long count = Study.settings(study.knobs());
        if ((double) count * traffic.expected() > MOST_WORK
                && hunt().monotonicKnob(forGoals).isEmpty()) {
            throw new InputException(
                    Numbers.grouped(count) + " settings on " + Words.count(traffic.expected(), "request")
                            + " are too many to try one by one; narrow the ranges, or list the values to try");
        }
    }

    private Hunt hunt() {
        return new Hunt(study.subject().limiter(), study.knobs(), study.goals());
    }

    public Landscape landscape() {
        return landscape;
    }

    /** Fills the map, and calls the listener as each finer picture is complete. */
    public Landscape fill(Runnable passed) {
        if (landscape.done() == 0) {
            if (traffic.expected() > SKETCHED) {
                Traffic start = traffic.with(
                        traffic.recipe().seed(), Optional.of(Math.max(1, traffic.endNanos() / SKETCH_PARTS)));
                landscape.sketch(new Trials(study.subject(), start, study.goals(), forMap.timed, requests), requests);
                passed.run();
            }
            landscape.fill(forMap, requests, settings, passed);
        }
        return landscape;
    }

    /** Any setting, measured as the map's are. */
    public Trial trial(Spec<Algorithm> limiter, Progress progress) {
        return forMap.of(limiter, progress);
    }

    /** Finds the optimum. If there is none it fills the map too, for the trade-offs that the search skipped. */
    public Answer answer() {
        Conflict.Watch watch = new Conflict.Watch(study.goals());
        AtomicBoolean possible = new AtomicBoolean();
        Optional<Trial> best = hunt().tightest(forGoals, requests, trial -> {
            possible.set(true);
            watch.accept(trial);
            settings.advanced(1);
        });
        if (!possible.get()) {
            throw new InputException("no setting in the range is possible with the limiter's other parameters");
        }
        if (best.isEmpty()) {
            fill(() -> {}).trials().forEach(watch);
            return new Answer.Unmet(watch.conflict());
        }
        return new Answer.Met(best.get(), new Adviser(study, traffic, forGoals, requests).advise(best.get()));
    }

    /** The tightest setting that meets the goals, without advice. */
    Optional<Trial> best() {
        return hunt().tightest(forGoals, requests, trial -> {});
    }
}
