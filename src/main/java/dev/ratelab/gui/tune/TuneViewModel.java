package dev.ratelab.gui.tune;

import dev.ratelab.analysis.tune.LoadRamp;
import dev.ratelab.analysis.tune.Remarks;
import dev.ratelab.analysis.tune.TunedAlgorithm;
import dev.ratelab.analysis.tune.Tuner;
import dev.ratelab.analysis.tune.search.SettingsGrid;
import dev.ratelab.analysis.tune.search.Solution;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.ParameterRange;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.gui.Document;
import dev.ratelab.gui.Run;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Worker;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Words;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps a study of the document going. An edit that only moves the setting about the map leaves the map as it is. */
final class TuneViewModel {
    /** The parts of the view, each of which works only while it is in front. */
    enum Page {
        MAP,
        ALGORITHMS,
        BACKEND
    }

    private final Session session;
    private final Worker searcher;
    private final Worker side;
    private final Worker measurer;
    private final Runnable changed;
    private Question question = Question.FIRST;
    private Page page = Page.MAP;
    private boolean inFront;

    /** All that is known of one study. A new study gets a new one, so late results of the old fall away. */
    static final class Work {
        final Study study;
        final Traffic traffic;
        volatile @Nullable Tuner tuner;
        Optional<Solution> answer = Optional.empty();
        Optional<Remarks> remarks = Optional.empty();
        Optional<Trial> present = Optional.empty();
        List<TunedAlgorithm> rivals = List.of();
        Optional<LoadRamp> ramp = Optional.empty();
        final Map<Page, InputException> problems = new EnumMap<>(Page.class);
        final Set<Page> begun = EnumSet.noneOf(Page.class);

        Work(Study study, Traffic traffic) {
            this.study = study;
            this.traffic = traffic;
        }

        Optional<SettingsGrid> landscape() {
            return Optional.ofNullable(tuner).map(Tuner::grid);
        }
    }

    private record Answered(Solution answer, Remarks remarks) {}

    private Optional<Work> work = Optional.empty();
    private Optional<InputException> problem = Optional.empty();

    TuneViewModel(Session session, Runnable changed) {
        this.session = session;
        this.changed = changed;
        searcher = session.worker("Tuning");
        side = session.worker("Comparing");
        measurer = session.worker("Measuring");
        session.lab().runProperty().addListener((unused, before, now) -> refresh());
        session.document().generationProperty().addListener((unused, before, now) -> {
            question = Question.FIRST;
            work = Optional.empty();
        });
    }

    Question question() {
        return question;
    }

    Optional<Work> work() {
        return work;
    }

    Page page() {
        return page;
    }

    Optional<InputException> problem() {
        return problem.or(() -> work.map(each -> each.problems.get(page)));
    }

    boolean searching() {
        return searcher.busyProperty().get();
    }

    /** What the map shows. Another measure that is already known needs no new study. */
    Measure colour() {
        return session.lab()
                        .run()
                        .filter(run -> Question.applies(question.colour(), run))
                        .isPresent()
                ? question.colour()
                : Measure.REJECTED;
    }

    void ask(Question next) {
        boolean recolours = next.with(question.colour()).equals(question)
                && work.flatMap(Work::landscape)
                        .flatMap(map -> map.trials().findFirst())
                        .filter(trial -> trial.has(next.colour()))
                        .isPresent();
        question = next;
        work = work.filter(unused -> recolours);
        refresh();
    }

    void turnTo(Page next) {
        page = next;
        refresh();
    }

    void shown(boolean now) {
        inFront = now;
        if (!now) {
            // Unfinished work starts again when the view comes back.
            work = work.filter(unused -> !searching() && !side.busyProperty().get());
        }
        refresh();
    }

    /** Starts over, after a cancellation. */
    void retry() {
        work = Optional.empty();
        refresh();
    }

    private void refresh() {
        Optional<Run> run = session.lab().run();
        work = work.filter(each -> run.filter(
                        now -> now.traffic().equals(each.traffic) && covers(each.study, now.scenario()))
                .isPresent());
        if (work.isEmpty()) {
            searcher.stop();
            side.stop();
            measurer.stop();
        }
        // Behind, the view hears only of a new scenario, so as to let go of the last.
        if (!inFront && run.isPresent()) {
            return;
        }
        problem = run.isEmpty() ? session.lab().problemProperty().get() : Optional.empty();
        try {
            run.ifPresent(this::advance);
        } catch (InputException e) {
            problem = Optional.of(e);
        }
        changed.run();
    }

    /** Whether the scenario is the study's own, or that with only the varied parameters changed. */
    private boolean covers(Study study, Scenario scenario) {
        Spec<Algorithm> now = question.target(scenario).limiter();
        Spec<Algorithm> then = study.target().limiter();
        if (!now.type().equals(then.type())) {
            return false;
        }
        Settings fixedNow = now.settings();
        Settings fixedThen = then.settings();
        for (ParameterRange range : study.ranges()) {
            fixedNow = fixedNow.without(range.param());
            fixedThen = fixedThen.without(range.param());
        }
        return fixedNow.equals(fixedThen) && study.apply(now).equals(scenario);
    }

    private void advance(Run run) {
        Work now = work.orElseGet(() -> new Work(question.study(run), run.traffic()));
        work = Optional.of(now);
        if (page == Page.BACKEND && !Question.applies(Measure.BACKEND_P99, run)) {
            page = Page.MAP;
        }
        Study study = now.study;
        if (now.begun.add(Page.MAP)) {
            submit(
                    searcher,
                    now,
                    Page.MAP,
                    study.work(),
                    progress -> {
                        Tuner tuner = new Tuner(study, now.traffic, progress);
                        now.tuner = tuner;
                        tuner.fill(() -> {});
                        Solution answer = tuner.solve();
                        return new Answered(answer, tuner.remarks(answer));
                    },
                    answered -> {
                        now.answer = Optional.of(answered.answer());
                        now.remarks = Optional.of(answered.remarks());
                        measurePresent(now);
                    });
        }
        if (page == Page.ALGORITHMS && now.rivals.isEmpty() && !now.problems.containsKey(page)) {
            List<Algorithm> algorithms = TunedAlgorithm.usual(study.target());
            submit(
                    side,
                    now,
                    page,
                    (long) algorithms.size() * TunedAlgorithm.work(),
                    progress -> algorithms.stream()
                            .map(each -> TunedAlgorithm.of(study.target(), each, study.goals(), now.traffic, progress))
                            .toList(),
                    rivals -> now.rivals = rivals);
        } else if (page == Page.BACKEND && now.ramp.isEmpty() && !now.problems.containsKey(page)) {
            submit(
                    side,
                    now,
                    page,
                    0,
                    progress -> LoadRamp.of(run.scenario(), now.traffic, progress),
                    ramp -> now.ramp = Optional.of(ramp));
        }
        measurePresent(now);
    }

    private void measurePresent(Work now) {
        Tuner tuner = now.tuner;
        Optional<Spec<Algorithm>> limiter = present();
        now.present = now.present.filter(trial -> limiter.equals(Optional.of(trial.limiter())));
        if (tuner != null && limiter.isPresent() && now.present.isEmpty() && work.equals(Optional.of(now))) {
            submit(
                    measurer,
                    now,
                    Page.MAP,
                    0,
                    progress -> tuner.trial(limiter.get(), progress),
                    trial -> now.present = Optional.of(trial));
        }
    }

    private <T> void submit(
            Worker worker, Work now, Page owner, long expected, Function<Progress, T> job, Consumer<T> keep) {
        worker.submit(
                expected,
                job,
                result -> {
                    keep.accept(result);
                    changed.run();
                },
                bad -> {
                    now.problems.put(owner, bad);
                    changed.run();
                });
    }

    /** The tuned rule's limiter in the last run. */
    Optional<Spec<Algorithm>> present() {
        return session.lab().run().map(run -> question.target(run.scenario()).limiter());
    }

    /** Gives the rule this limiter, as one edit that can be undone. */
    void apply(Spec<Algorithm> limiter) {
        Document document = session.document();
        work.filter(each -> covers(each.study, document.scenario()))
                .ifPresent(each -> session.attempt(() -> {
                    document.edit(unused -> each.study.apply(limiter));
                    session.tell("Set "
                            + Words.printable(each.study.target().policy().name()) + " to " + limiter.describe());
                }));
    }
}
