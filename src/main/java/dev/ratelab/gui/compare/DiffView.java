package dev.ratelab.gui.compare;

import atlantafx.base.theme.Tweaks;
import dev.ratelab.analysis.compare.PolicyDiff;
import dev.ratelab.gui.controls.StaleFader;
import dev.ratelab.gui.controls.TableControls;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
import dev.ratelab.report.DiffText;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import javafx.beans.binding.Bindings;
import javafx.beans.binding.BooleanBinding;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TableView;
import javafx.scene.layout.VBox;

/** The panel that shows what changes when one policy replaces another. */
final class DiffView extends VBox {
    private final DiffViewModel model;

    @FXML
    private Node hint;

    @FXML
    private Node body;

    @FXML
    private ComboBox<String> from;

    @FXML
    private ComboBox<String> to;

    @FXML
    private VBox summary;

    @FXML
    private Node details;

    @FXML
    private TableView<PolicyDiff.Row> clients;

    @FXML
    private TableView<PolicyDiff.Change> requests;

    @FXML
    private Label listed;

    @FXML
    private Button explain;

    DiffView(DiffViewModel model) {
        this.model = model;
        Ui.loadInto(this);
        BooleanBinding hasPair = Bindings.size(model.policyNames).greaterThan(1);
        Ui.showWhile(hint, hasPair.not());
        Ui.showWhile(body, hasPair);
        from.setItems(model.policyNames);
        to.setItems(model.policyNames);
        from.valueProperty().bindBidirectional(model.from);
        to.valueProperty().bindBidirectional(model.to);
        addColumns();
        clients.getSelectionModel().selectedItemProperty().subscribe(model::listRequests);
        model.requests.subscribe(() -> {
            requests.getItems().setAll(model.requests);
            requests.sort();
            requests.getSelectionModel().selectFirst();
        });
        Ui.bindText(listed, model.requestsCaption);
        explain.disableProperty()
                .bind(requests.getSelectionModel().selectedItemProperty().isNull());
        explain.setOnAction(event -> model.explain(requests.getSelectionModel().getSelectedItem()));
        TableControls.onOpen(requests, explain::fire);
        new StaleFader(summary, details).follow(model.outOfDate);
        Ui.reveal(details, false);
        model.diff.subscribe(diff -> diff.ifPresent(this::show));
    }

    private void addColumns() {
        TableControls.style(clients);
        TableControls.column(
                clients, Message.of("gui.compare.diff.columnClient"), 200, PolicyDiff.Row::name, Words::printable);
        addCount(Message.of("gui.compare.diff.columnRequests"), PolicyDiff.Row::requests);
        addCount(Message.of("gui.compare.diff.columnRefusedBefore"), PolicyDiff.Row::refusedBefore);
        addCount(Message.of("gui.compare.diff.columnNewlyRefused"), PolicyDiff.Row::newlyRefused);
        addCount(Message.of("gui.compare.diff.columnNewlyAdmitted"), PolicyDiff.Row::newlyAdmitted);
        TableControls.style(requests);
        TableControls.column(
                requests,
                Message.of("gui.compare.diff.columnAt"),
                100,
                PolicyDiff.Change::timeNanos,
                nanos -> Durations.clock(nanos, Durations.MILLISECOND));
        TableControls.column(
                requests,
                Message.of("gui.compare.diff.columnRequest"),
                180,
                change -> change.call().method() + " " + change.call().path(),
                Words::printable);
        TableControls.column(
                requests,
                Message.of("gui.compare.diff.columnIs"),
                140,
                PolicyDiff.Change::newlyRefused,
                refused -> Message.of(
                                refused
                                        ? "gui.compare.diff.columnNewlyRefused"
                                        : "gui.compare.diff.columnNewlyAdmitted")
                        .text());
    }

    private void addCount(Message title, Function<PolicyDiff.Row, Long> value) {
        Ui.styled(TableControls.column(clients, title, 110, value, Numbers::grouped), Tweaks.ALIGN_RIGHT);
    }

    /** The client that was selected stays selected, if it is still in the table. */
    private void show(PolicyDiff diff) {
        summary.getChildren().clear();
        DiffText.verdict(diff).forEach(sentence -> summary.getChildren().add(Ui.paragraph(Message.verbatim(sentence))));
        DiffText.caveats(diff)
                .forEach(note ->
                        summary.getChildren().add(Ui.paragraph(Message.verbatim(Ui.sentence(note.text())), "muted")));
        Optional<String> selected = Optional.ofNullable(
                        clients.getSelectionModel().getSelectedItem())
                .map(PolicyDiff.Row::name);
        clients.getItems().setAll(diff.clients());
        clients.sort();
        Ui.reveal(details, !diff.clients().isEmpty());
        List<String> names =
                clients.getItems().stream().map(PolicyDiff.Row::name).toList();
        clients.getSelectionModel()
                .select(Math.max(0, selected.map(names::indexOf).orElse(0)));
        model.listRequests(clients.getSelectionModel().getSelectedItem());
    }

    @FXML
    void save() {
        model.save();
    }
}
