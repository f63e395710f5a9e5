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
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;

/** The state of the Worst case view. It searches again after every edit, while the view is in front. */
final class WorstCaseViewModel {
    /** What one search found: a plot for each policy that could be searched, and a problem for each other one. */
    record Found(Optional<WorstCases> cases, List<WorstCasePlot> plots, List<InputException> problems) {
        static Found nothing(Optional<InputException> why) {
            return new Found(Optional.empty(), List.of(), why.stream().toList());
        }
    }

    final ObjectProperty<WorstCaseQuery> query = new SimpleObjectProperty<>(WorstCaseQuery.DEFAULT);
    final ObjectProperty<Found> found = new SimpleObjectProperty<>(Found.nothing(Optional.empty()));
    /** Whether what was found answers an earlier question. */
    final BooleanProperty searching = new SimpleBooleanProperty();

    private final Session session;
    private final Worker worker;
    private boolean inFront;

    WorstCaseViewModel(Session session) {
        this.session = session;
        worker = session.worker(Message.of("gui.worst.view.searching"));
        session.runner.runProperty().subscribe(this::search);
        session.document.generationProperty().subscribe(() -> query.set(WorstCaseQuery.DEFAULT));
        query.subscribe((before, now) -> search());
    }

    void shown(boolean now) {
        inFront = now;
        search();
    }

    private void search() {
        WorstCaseQuery asked = query.get();
        FinishedRun run = session.run().orElse(null);
        if (run == null || !inFront) {
            worker.stop();
            finish(Found.nothing(session.runner.problemProperty().get()));
            return;
        }
        searching.set(true);
        Scenario scenario = run.scenario();
        Function<Progress, Found> search = progress -> {
            WorstCases cases = asked.answer(scenario, Optional.of(run.traffic()), scenario.policies(), progress);
            return new Found(Optional.of(cases), WorstCasePlot.of(cases.policies(), progress), cases.problems());
        };
        worker.submit(search, this::finish, problem -> finish(Found.nothing(Optional.of(problem))));
    }

    private void finish(Found result) {
        found.set(result);
        searching.set(false);
    }

    void save(Finding finding, Message title, Consumer<Path> then) {
        BiConsumer<Path, Progress> write = (file, progress) -> WorstCaseReport.saveWitness(finding.witness(), file);
        session.saveAs(title, "-worst-case.csv", write, then);
    }

    void loadTwice(LimitComparison limit) {
        worker.submit(limit::twiceFinding, this::load, session::complain);
    }

    /** Puts the witness in place of the scenario's traffic. One that is more than a few bursts is saved as a log first. */
    void load(Finding finding) {
        Optional<Scenario> loaded = WitnessScenario.load(session.scenario(), finding);
        if (loaded.isPresent()) {
            play(unused -> loaded.get());
        } else {
            Consumer<Path> replay = log -> play(now -> WitnessScenario.load(now, finding, List.of(Source.ofLog(log))));
            save(finding, Message.of("gui.worst.view.needsLog"), replay);
        }
    }

    private void play(UnaryOperator<Scenario> edit) {
        if (session.edit(edit)) {
            session.client.set(Optional.empty());
            session.show(ViewTab.SIMULATE);
            session.tell(Message.of("gui.worst.view.loaded"));
        }
    }
}
