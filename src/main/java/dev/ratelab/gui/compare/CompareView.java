package dev.ratelab.gui.compare;

import dev.ratelab.analysis.summary.Results;
import dev.ratelab.gui.View;
import dev.ratelab.gui.controls.TableControls;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.controls.VerticalScrollPane;
import dev.ratelab.gui.session.Session;
import dev.ratelab.report.Table;
import dev.ratelab.report.TableLayout;
import dev.ratelab.report.Tables;
import dev.ratelab.text.Message;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.value.ObservableValue;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.VBox;

/** Shows the policies side by side: the comparison table, what changes between two, and the tables of {@code ratelab run}. */
public final class CompareView extends VerticalScrollPane implements View {
    private final Session session;

    @FXML
    private VBox page, comparison, results;

    public CompareView(Session session) {
        this.session = session;
        CompareViewModel model = new CompareViewModel(session);
        Ui.loadInto(this);
        page.getChildren().add(1, new DiffView(model.diff));
        Ui.fadeWhile(model.outOfDate, comparison);
        model.comparison.subscribe(table -> Ui.fill(comparison, table.stream().toList(), this::comparisonCard));
        model.results.subscribe(now -> now.ifPresentOrElse(this::showResults, results.getChildren()::clear));
    }

    private Node comparisonCard(Table table) {
        VBox card = card(Message.of("gui.compare.tables.comparison"), table);
        card.getChildren().add(Ui.paragraph(Message.of("gui.compare.tables.legend"), "muted"));
        return card;
    }

    private void showResults(Results shown) {
        Ui.fill(results, Tables.of(shown), titled -> card(Message.verbatim(titled.title()), titled.table()));
        shown.notes().forEach(note -> results.getChildren().add(Ui.paragraph(note, "note")));
    }

    private VBox card(Message title, Table table) {
        Runnable copyMarkdown = () -> session.copy(table.markdown(), Message.of("gui.compare.tables.copiedMarkdown"));
        Runnable copyCsv = () -> session.copy(table.csv(), Message.of("gui.compare.tables.copiedCsv"));
        Node markdown = Ui.button(Message.of("gui.compare.tables.copyMarkdown"), copyMarkdown, "link");
        Node csv = Ui.button(Message.of("gui.compare.tables.copyCsv"), copyCsv, "link");
        Node heading = Ui.styled(Ui.row(Ui.label(title, "card-title"), Ui.spacer(), markdown, csv), "links");
        // The table fills the card, and scrolls sideways if it cannot be made that narrow.
        ScrollPane pane = Ui.styled(new ScrollPane(TableControls.grid(TableLayout.withoutRepeats(table))), "sideways");
        pane.getContent().layoutBoundsProperty().subscribe(bounds -> pane.setMinHeight(bounds.getHeight() + 12));
        pane.prefHeightProperty().bind(pane.minHeightProperty());
        return Ui.card(heading, pane);
    }

    @Override
    public ObservableValue<Boolean> wantsRoom() {
        return new SimpleBooleanProperty(true);
    }
}
