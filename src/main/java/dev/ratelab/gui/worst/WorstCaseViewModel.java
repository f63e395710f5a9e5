package dev.ratelab.gui.worst;

import dev.ratelab.analysis.worst.Finding;
import dev.ratelab.analysis.worst.LimitComparison;
import dev.ratelab.analysis.worst.WitnessScenario;
import dev.ratelab.analysis.worst.WorstCaseQuery;
import dev.ratelab.analysis.worst.WorstCases;
import dev.ratelab.chart.WorstCasePlot;
import dev.ratelab.gui.session.FinishedRun;
import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.ViewTab;
import dev.ratelab.gui.session.Worker;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.report.WorstCaseReport;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The state of the Worst case view. It searches again after every edit, while the view is in front. */
final class WorstCaseViewModel {
    /** What one search found, with a plot for each policy that could be searched. */
    private record Found(WorstCases cases, List<WorstCasePlot> plots) {}

    private final Session session;
    private final Worker worker;
    private final Runnable changed;
    private WorstCaseQuery query = WorstCaseQuery.DEFAULT;
    private Optional<Found> found = Optional.empty();
    private List<InputException> problems = List.of();
    private boolean searching;
    private boolean inFront;

    WorstCaseViewModel(Session session, Runnable changed) {
        this.session = session;
        this.changed = changed;
        worker = session.worker(Message.of("gui.worst.view.searching"));
        session.runner().runProperty().subscribe(() -> ask(query));
        session.document().generationProperty().subscribe(() -> query = WorstCaseQuery.DEFAULT);
    }

    WorstCaseQuery query() {
        return query;
    }

    /** Whether the plots are those of an earlier question. */
    boolean searching() {
        return searching;
    }

    Optional<WorstCases> cases() {
        return found.map(Found::cases);
    }

    List<WorstCasePlot> plots() {
        return found.map(Found::plots).orElse(List.of());
    }

    List<InputException> problems() {
        return problems;
    }

    void shown(boolean now) {
        inFront = now;
        ask(query);
    }

    void ask(WorstCaseQuery next) {
        query = next;
        FinishedRun run = session.runner().run().orElse(null);
        if (run == null || !inFront) {
            worker.stop();
            finish(
                    Optional.empty(),
                    session.runner().problemProperty().get().stream().toList());
            return;
        }
        searching = true;
        changed.run();
        Function<Progress, Found> search = progress -> {
            WorstCases cases = next.answer(
                    run.scenario(), Optional.of(run.traffic()), run.scenario().policies(), progress);
            return new Found(cases, WorstCasePlot.of(cases.policies(), progress));
        };
        worker.submit(
                0,
                search,
                result -> finish(Optional.of(result), result.cases().problems()),
                bad -> finish(Optional.empty(), List.of(bad)));
    }

    private void finish(Optional<Found> result, List<InputException> newProblems) {
        found = result;
        problems = newProblems;
        searching = false;
        changed.run();
    }

    void save(Finding finding, Message title, Consumer<Path> then) {
        session.saveAs(
                title,
                "-worst-case.csv",
                (file, progress) -> WorstCaseReport.saveWitness(finding.witness(), file),
                then);
    }

    void loadTwice(LimitComparison limit) {
        worker.submit(0, limit::twiceFinding, this::load, session::complain);
    }

    /** Puts the witness in place of the scenario's traffic. One that is more than a few bursts is saved as a log first. */
    void load(Finding finding) {
        Optional<Scenario> loaded = WitnessScenario.load(session.document().scenario(), finding);
        if (loaded.isPresent()) {
            play(unused -> loaded.get());
        } else {
            save(
                    finding,
                    Message.of("gui.worst.view.needsLog"),
                    saved -> play(now -> WitnessScenario.load(now, finding, List.of(Source.ofLog(saved)))));
        }
    }

    private void play(UnaryOperator<Scenario> edit) {
        if (session.attempt(() -> session.document().edit(edit))) {
            session.clientProperty().set(Optional.empty());
            session.show(ViewTab.SIMULATE);
            session.tell(Message.of("gui.worst.view.loaded"));
        }
    }
}
