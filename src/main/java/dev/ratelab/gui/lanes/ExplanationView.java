package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.replay.Explanation;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.session.Session;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.model.Outcome;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javafx.beans.value.ObservableValue;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Shows why an attempt was decided as it was, and what the other policies did with it. */
public final class ExplanationView extends VBox {
    /** A longer value, such as a key, goes under its label and not beside it. */
    private static final int LONGEST_VALUE_BESIDE = 24;

    private final Session session;
    private final Consumer<SelectedAttempt> switchLane;

    @FXML
    private Label title;

    @FXML
    private Button copy;

    @FXML
    private Button close;

    @FXML
    private Node hint;

    @FXML
    private Node body;

    @FXML
    private Label subject;

    @FXML
    private Label calendarTime;

    @FXML
    private Label conclusion;

    @FXML
    private Node whyHeading;

    @FXML
    private VBox steps;

    @FXML
    private Label response;

    @FXML
    private Node othersHeading;

    @FXML
    private VBox others;

    @FXML
    private Node closedLoop;

    /**
     * @param actions the caller's own controls, which go under the title
     * @param switchLane is given the same attempt in another lane, when the user clicks that lane's name
     */
    public ExplanationView(
            Session session,
            ObservableValue<Optional<SelectedAttempt>> selection,
            Node actions,
            Consumer<SelectedAttempt> switchLane,
            Runnable onClose) {
        this.session = session;
        this.switchLane = switchLane;
        Ui.loadInto(this);
        getChildren().add(1, actions);
        close.setOnAction(event -> onClose.run());
        selection.subscribe(selected -> {
            // These refer to the last selection, which would keep its whole run in memory.
            copy.setOnAction(null);
            others.getChildren().clear();
            copy.setDisable(selected.isEmpty());
            Ui.reveal(hint, selected.isEmpty());
            Ui.reveal(body, selected.isPresent());
            selected.map(ExplanationViewModel::new)
                    .ifPresentOrElse(
                            this::show,
                            () -> title.setText(
                                    Message.of("gui.lanes.inspector.title").text()));
        });
    }

    private void show(ExplanationViewModel model) {
        Explanation explanation = model.explanation();
        title.setText(explanation.request().heading().text());
        copy.setOnAction(event -> session.copy(model.plainText(), Message.of("gui.lanes.inspector.copied")));
        subject.setText(model.subject().text());
        calendarTime.setText(model.calendarTime().orElse(""));
        Ui.reveal(calendarTime, model.calendarTime().isPresent());
        conclusion.setText(explanation.conclusion().text());
        conclusion.setGraphic(mark(explanation.outcome()));
        conclusion
                .getStyleClass()
                .setAll("label", "verdict", explanation.outcome().word());
        steps.getChildren().setAll(stepRows(model));
        List.of(whyHeading, steps)
                .forEach(node -> Ui.reveal(node, !explanation.rules().isEmpty()));
        response.setText(Message.joined("\n", explanation.responseLines()).text());
        others.getChildren()
                .setAll(model.otherPolicies().stream()
                        .map(other -> otherRow(model, other))
                        .toList());
        boolean severalLanes = model.selection().answers().size() > 1;
        Ui.reveal(othersHeading, severalLanes);
        Ui.reveal(others, !others.getChildren().isEmpty());
        Ui.reveal(closedLoop, severalLanes && others.getChildren().isEmpty());
    }

    private static List<Node> stepRows(ExplanationViewModel model) {
        List<Node> rows = new ArrayList<>();
        for (Explanation.RuleWorking rule : model.explanation().rules()) {
            if (model.namesRules()) {
                rows.add(Ui.paragraph(
                        Message.of("gui.lanes.inspector.ruleStatus", rule.name(), rule.status()),
                        "rule-name",
                        rule.decided() ? model.explanation().outcome().word() : "plain"));
                rows.add(stepRow(new Calculation.Step(Message.of("gui.lanes.inspector.key"), rule.keyName())));
            }
            rule.steps().forEach(step -> rows.add(stepRow(step)));
        }
        model.explanation().trueWait().ifPresent(step -> rows.add(Ui.styled(stepRow(step), "true-wait")));
        return rows;
    }

    private static Node stepRow(Calculation.Step step) {
        Label label = Ui.paragraph(step.quantity(), "step");
        return Ui.letters(step.amount().text()) <= LONGEST_VALUE_BESIDE
                ? Ui.row(Ui.growing(label), Ui.rigid(Ui.label(step.amount(), "value")))
                : new VBox(label, Ui.paragraph(step.amount(), "value"));
    }

    private Node otherRow(ExplanationViewModel model, ExplanationViewModel.OtherPolicy other) {
        Button name = Ui.button(
                Message.verbatim(other.name()),
                () -> switchLane.accept(model.selection().in(other.lane())),
                "link",
                "other-policy",
                "name");
        name.setGraphic(other.outcome().map(ExplanationView::mark).orElse(null));
        name.setDisable(other.outcome().isEmpty());
        return Ui.row(name, Ui.spacer(), Ui.rigid(Ui.label(other.verdict(), "muted")));
    }

    private static Node mark(Outcome outcome) {
        return Ui.styled(new Region(), "outcome-mark", outcome.word());
    }
}
