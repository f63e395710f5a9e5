package dev.ratelab.gui.compare;

import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.analysis.compare.Comparison;
import dev.ratelab.analysis.summary.Results;
import dev.ratelab.gui.session.FinishedRun;
import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.ViewTab;
import dev.ratelab.gui.session.Worker;
import dev.ratelab.model.Progress;
import dev.ratelab.report.Table;
import dev.ratelab.report.Tables;
import dev.ratelab.text.Message;
import java.util.Optional;
import java.util.function.Function;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;

/** The figures of the Compare view. It works only while the view is in front. */
final class CompareViewModel {

    final ObjectProperty<Optional<Results>> results = new SimpleObjectProperty<>(Optional.empty());
    final ObjectProperty<Optional<Table>> comparison = new SimpleObjectProperty<>(Optional.empty());
    final BooleanProperty outOfDate = new SimpleBooleanProperty();
    final DiffViewModel diff;
    private final Session session;
    private final Worker worker;

    CompareViewModel(Session session) {
        this.session = session;
        diff = new DiffViewModel(session);
        worker = session.worker(Message.of("gui.compare.tables.comparing"));
        session.runner.runProperty().subscribe(this::refresh);
        session.tab.subscribe(tab -> refresh());
    }

    private void refresh() {
        Optional<FinishedRun> shown = session.runFor(ViewTab.COMPARE);
        diff.follow(shown);
        results.set(shown.map(FinishedRun::results));
        if (shown.isEmpty()) {
            worker.stop();
            comparison.set(Optional.empty());
            return;
        }
        FinishedRun run = shown.get();
        outOfDate.set(true);
        Function<Progress, Table> work = progress -> Tables.comparison(
                ParallelTasks.map(run.policies(), progress, Comparison::of),
                run.scenario().peakSpanNanos());
        worker.submit(2 * run.requestsPerPass(), work, this::show, session::complain);
    }

    private void show(Table table) {
        comparison.set(Optional.of(table));
        outOfDate.set(false);
    }
}
