package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.Explanation;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.report.ExplanationText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Why a request was decided as it was, and what the other policies said. */
public final class ExplanationPane extends VBox {
    private static final int LONGEST_BESIDE = 24;

    private final Label title = Ui.paragraph("", "card-title");
    private final Button copy;
    private final VBox body = Ui.styled(new VBox(), "inspector-body");
    private final Consumer<Selection> turn;
    private Optional<Selection> shown = Optional.empty();

    /**
     * @param actions what stands between the title and the account
     * @param turn is given the same request in another lane, when the user asks for that
     */
    public ExplanationPane(Session session, Node actions, Consumer<Selection> turn, Runnable close) {
        this.turn = turn;
        copy = Ui.iconButton(
                Feather.COPY,
                "Copy as text",
                () -> shown.ifPresent(selection -> session.copy(
                        ExplanationText.write(selection.answers().stream()
                                .flatMap(Optional::stream)
                                .toList()),
                        "the explanation")));
        copy.setId("copy-explanation");
        getChildren()
                .addAll(
                        Ui.row(Ui.growing(title), copy, Ui.iconButton(Feather.X, "Fold the inspector away", close)),
                        actions,
                        body);
        getStyleClass().add("panel");
        setId("inspector");
    }

    public void show(Optional<Selection> selection) {
        shown = selection;
        copy.setDisable(selection.isEmpty());
        title.setText(selection.map(at -> at.explanation().request().title()).orElse("Why?"));
        body.getChildren()
                .setAll(selection
                        .map(this::account)
                        .orElseGet(() -> List.of(Ui.paragraph(
                                "Click a request in a lane, or step to one, to see how it was decided.", "muted"))));
    }

    private List<Node> account(Selection selection) {
        Explanation explanation = selection.explanation();
        List<Node> nodes = new ArrayList<>();
        nodes.add(Ui.paragraph(
                explanation.policy() + " · " + explanation.request().details(), "muted"));
        WallClock.of(selection.traffic())
                .ifPresent(clock ->
                        nodes.add(Ui.label(clock.label(explanation.request().timeNanos()), "muted")));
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
                nodes.add(step(new Calculation.Step("Key", rule.key())));
            }
            rule.steps().forEach(step -> nodes.add(step(step)));
        }
        explanation.trueWait().ifPresent(step -> nodes.add(Ui.styled(step(step), "true-wait")));
        nodes.add(Ui.heading("Response"));
        nodes.add(Ui.paragraph(String.join("\n", explanation.response()), "code"));

        addOthers(selection, nodes);
        return nodes;
    }

    private void addOthers(Selection selection, List<Node> nodes) {
        if (selection.answers().size() < 2) {
            return;
        }
        nodes.add(Ui.heading("The other policies"));
        if (selection.explanation().request().openLoop()) {
            IntStream.range(0, selection.answers().size())
                    .filter(lane -> lane != selection.lane())
                    .forEach(lane -> nodes.add(other(selection, lane)));
        } else {
            nodes.add(Ui.paragraph("Users who wait for replies send different requests under each policy.", "muted"));
        }
    }

    private Node other(Selection selection, int lane) {
        Optional<Explanation> answer = selection.answerOf(lane);
        Button name = Ui.button(
                selection.setups().get(lane).policy().name(),
                () -> turn.accept(selection.in(lane)),
                "link",
                "other-policy",
                "name");
        name.setGraphic(answer.map(found -> mark(found.outcome())).orElse(null));
        name.setDisable(answer.isEmpty());
        String said = answer.map(found -> found.outcome() == Outcome.DELAYED
                        ? "delayed " + Durations.brief(found.verdict())
                        : found.outcome().word())
                .orElse("not retried");
        return Ui.row(name, Ui.spacer(), Ui.rigid(Ui.label(said, "muted")));
    }

    /** A value too long to stand beside its label, such as a key, goes under it whole. */
    private static Node step(Calculation.Step step) {
        Label label = Ui.paragraph(step.label(), "step");
        return Ui.letters(step.value()) <= LONGEST_BESIDE
                ? Ui.row(Ui.growing(label), Ui.rigid(Ui.label(step.value(), "value")))
                : new VBox(label, Ui.paragraph(step.value(), "value"));
    }

    private static Node mark(Outcome outcome) {
        return Ui.styled(new Region(), "outcome-mark", outcome.word());
    }
}
