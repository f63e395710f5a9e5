package dev.ratelab.gui.compare;

import dev.ratelab.analysis.Comparison;
import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.analysis.Results;
import dev.ratelab.gui.Grids;
import dev.ratelab.gui.Run;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Staleness;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.View;
import dev.ratelab.gui.Worker;
import dev.ratelab.report.Table;
import dev.ratelab.report.Tables;
import dev.ratelab.report.html.Tidy;
import java.util.Optional;
import java.util.Set;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.VBox;

/** The policies side by side in figures: the comparison table, and every table that {@code ratelab run} prints. */
public final class CompareView implements View {
    private static final String LEGEND = """
            Accuracy is how well the limit held. It is 100% when no key was served more than the limit and no quota went unused. \
            Twice the limit halves it, and so does serving half as much as an exact sliding log. Burst is the most served to one key \
            in the span. Smoothness is 100% when no tenth of the span holds more than a tenth of the limit, and 10% when one holds all of it.""";

    private final Session session;
    private final Worker worker;
    private final VBox comparison = Ui.styled(new VBox(), "page-part");
    private final VBox results = Ui.styled(new VBox(), "page-part");
    private final Staleness staleness = new Staleness(comparison);
    private final DiffPane diff;
    private final ScrollPane root;
    private boolean inFront;

    public CompareView(Session session) {
        this.session = session;
        diff = new DiffPane(session);
        root = Ui.scrolling(Ui.styled(new VBox(comparison, diff, results), "page"));
        worker = session.worker("Comparing");
        comparison.setId("comparison");
        session.lab().runProperty().addListener((unused, before, now) -> refresh());
    }

    @Override
    public Node node() {
        return root;
    }

    @Override
    public Set<Need> needs() {
        return Set.of(Need.REQUESTS, Need.POLICY);
    }

    @Override
    public ObservableValue<Boolean> wantsRoom() {
        return new SimpleBooleanProperty(true);
    }

    @Override
    public void shown(boolean now) {
        inFront = now;
        refresh();
    }

    private void refresh() {
        Optional<Run> run = session.lab().run().filter(unused -> inFront);
        diff.show(run);
        if (run.isEmpty()) {
            worker.stop();
            comparison.getChildren().clear();
            results.getChildren().clear();
            return;
        }
        Results figures = run.get().results();
        results.getChildren()
                .setAll(Tables.of(figures).stream()
                        .map(titled -> card(titled.title(), titled.table()))
                        .toList());
        figures.notes().forEach(note -> results.getChildren().add(Ui.paragraph(note, "note")));
        staleness.outdated();
        worker.submit(
                2 * run.get().work(),
                progress -> ParallelTasks.map(run.get().policies(), progress, Comparison::of),
                rows -> {
                    VBox card = card(
                            "Comparison on this traffic",
                            Tables.comparison(rows, figures.scenario().peakSpanNanos()));
                    card.getChildren().add(Ui.paragraph(LEGEND, "muted"));
                    comparison.getChildren().setAll(card);
                    staleness.fresh();
                },
                session::complain);
    }

    private VBox card(String title, Table table) {
        return Ui.card(
                Ui.styled(
                        Ui.row(
                                Ui.label(title, "card-title"),
                                Ui.spacer(),
                                Ui.button(
                                        "Copy as Markdown",
                                        () -> session.copy(table.markdown(), "the table as Markdown"),
                                        "link"),
                                Ui.button("Copy as CSV", () -> session.copy(table.csv(), "the table as CSV"), "link")),
                        "links"),
                Ui.sideways(Grids.grid(Tidy.withoutRepeats(table))));
    }
}
