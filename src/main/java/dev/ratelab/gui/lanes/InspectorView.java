package dev.ratelab.gui.lanes;

import atlantafx.base.theme.Styles;
import dev.ratelab.analysis.Explanation;
import dev.ratelab.analysis.Recording;
import dev.ratelab.format.ExplanationText;
import dev.ratelab.gui.Run;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.limiter.Working;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Why the selected request was decided as it was. */
final class InspectorView extends VBox {
    private final Session session;
    private final Inspector inspector;
    private final Label title = Ui.paragraph("", "card-title");
    private final VBox body = Ui.styled(new VBox(), "inspector-body");

    InspectorView(Session session, Inspector inspector) {
        this.session = session;
        this.inspector = inspector;
        Button copy = Ui.iconButton(
                Feather.COPY,
                "Copy as text",
                () -> inspector
                        .selectionProperty()
                        .get()
                        .ifPresent(selection -> session.copy(
                                ExplanationText.write(selection.answers().stream()
                                        .flatMap(Optional::stream)
                                        .toList()),
                                "the explanation")));
        FlowPane jumps = Ui.styled(
                new FlowPane(
                        Ui.button("Next rejection", inspector::nextRejection, Styles.SMALL),
                        Ui.button("Next disagreement", inspector::nextDisagreement, Styles.SMALL)),
                "flow");
        getChildren()
                .addAll(
                        Ui.row(
                                Ui.growing(title),
                                copy,
                                Ui.iconButton(
                                        Feather.X,
                                        "Fold the inspector away",
                                        () -> inspector.openProperty().set(false))),
                        jumps,
                        body);
        getStyleClass().add("panel");
        setId("inspector");
        copy.setId("copy-explanation");
        inspector.openProperty().subscribe(open -> Ui.reveal(this, open));
        inspector.selectionProperty().subscribe(selection -> {
            copy.setDisable(selection.isEmpty());
            title.setText(
                    selection.map(at -> at.explanation().request().title()).orElse("Why?"));
            body.getChildren()
                    .setAll(selection
                            .map(this::account)
                            .orElseGet(() -> List.of(Ui.paragraph(
                                    "Click a request in a lane, or step to one, to see how it was decided.",
                                    "muted"))));
        });
    }

    private List<Node> account(Inspector.Selection selection) {
        Explanation explanation = selection.explanation();
        List<Node> nodes = new ArrayList<>();
        nodes.add(Ui.paragraph(
                explanation.policy() + " · " + explanation.request().details(), "muted"));
        Label verdict = Ui.paragraph(
                explanation.headline(), "verdict", explanation.outcome().word());
        verdict.setGraphic(mark(explanation.outcome()));
        nodes.add(verdict);
        boolean named = explanation.rules().size() > 1
                || explanation.rules().stream().anyMatch(Explanation.RuleWorking::dryRun);
        if (!explanation.rules().isEmpty()) {
            nodes.add(Ui.heading("Why"));
        }
        for (Explanation.RuleWorking rule : explanation.rules()) {
            if (named) {
                nodes.add(Ui.paragraph(
                        rule.title() + ": " + rule.standing(),
                        "rule-name",
                        rule.decided() ? explanation.outcome().word() : "plain"));
                nodes.add(step(new Working.Step("Key", rule.key())));
            }
            rule.steps().forEach(step -> nodes.add(step(step)));
        }
        explanation.trueWait().ifPresent(step -> nodes.add(Ui.styled(step(step), "true-wait")));
        nodes.add(Ui.heading("Response"));
        nodes.add(Ui.paragraph(String.join("\n", explanation.response()), "code"));
        addOthers(selection, nodes);
        return nodes;
    }

    private void addOthers(Inspector.Selection selection, List<Node> nodes) {
        List<Recording> lanes = session.lab().run().map(Run::recordings).orElse(List.of());
        if (selection.answers().size() < 2
                || lanes.size() != selection.answers().size()) {
            return;
        }
        nodes.add(Ui.heading("The other policies"));
        if (!selection.explanation().request().openLoop()) {
            nodes.add(Ui.paragraph("Users who wait for replies send different requests under each policy.", "muted"));
            return;
        }
        for (int lane = 0; lane < lanes.size(); lane++) {
            int other = lane;
            Optional<Explanation> answer = selection.answers().get(lane);
            if (lane != selection.lane()) {
                Button name = Ui.button(
                        lanes.get(lane).summary().name(),
                        () -> answer.ifPresent(
                                found -> inspector.select(other, found.request().ordinal())),
                        "link",
                        "other-policy");
                name.setGraphic(answer.map(found -> mark(found.outcome())).orElse(null));
                name.setDisable(answer.isEmpty());
                String said = answer.map(found -> found.outcome() == Outcome.DELAYED
                                ? "delayed " + Durations.brief(found.verdict())
                                : found.outcome().word())
                        .orElse("not retried");
                nodes.add(Ui.row(name, Ui.spacer(), Ui.rigid(Ui.label(said, "muted"))));
            }
        }
    }

    private static HBox step(Working.Step step) {
        Label value = Ui.label(step.value(), "value");
        return Ui.row(
                Ui.growing(Ui.paragraph(step.label(), "step")), step.value().length() < 22 ? Ui.rigid(value) : value);
    }

    private static Node mark(Outcome outcome) {
        return Ui.styled(new Region(), "outcome-mark", outcome.word());
    }
}
