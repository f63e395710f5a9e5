package dev.ratelab.gui.lessons;

import dev.ratelab.analysis.lesson.Goal;
import dev.ratelab.analysis.lesson.Lesson;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;
import javafx.application.Platform;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Shows the open lesson beside the lanes. The panel is hidden while there is none. */
public final class LessonPanel extends VBox {
    private final LessonViewModel model;

    @FXML
    private Label title, question, feedback, stepNumber, stepText, goalsHeading;
    @FXML
    private Button reset, leave, back, next;
    @FXML
    private VBox prediction, choices, steps, goals;

    public LessonPanel(LessonViewModel model) {
        this.model = model;
        Ui.showWhile(this, model.lesson.map(Optional::isPresent));
        model.lesson.subscribe(lesson -> lesson.ifPresent(this::show));
        model.predicted.subscribe(choice -> model.lesson.get().ifPresent(this::show));
        model.step.subscribe(index -> model.lesson.get().ifPresent(this::showStep));
        model.goalStates.subscribe(states -> model.lesson.get().ifPresent(this::showGoals));
    }

    /** The FXML is loaded for the first lesson, so that it does not slow the start of the window. */
    private void load() {
        Ui.loadInto(this);
        reset.setOnAction(event -> model.reset());
        leave.setOnAction(event -> model.leave());
        back.setOnAction(event -> model.goTo(model.step.get() - 1));
        next.setOnAction(event -> model.goTo(model.step.get() + 1));
    }

    private void show(Lesson lesson) {
        if (getChildren().isEmpty()) {
            load();
        }
        title.setText(lesson.title());
        Optional<Settings> unanswered = model.predicted.get().isEmpty() ? lesson.prediction() : Optional.empty();
        Ui.reveal(prediction, unanswered.isPresent());
        Ui.reveal(steps, unanswered.isEmpty());
        unanswered.ifPresent(asked -> {
            question.setText(asked.get(Lesson.QUESTION));
            Ui.fill(choices, asked.get(Lesson.CHOICES), this::choice);
        });
        Ui.showText(feedback, model.feedback().orElse(Message.NONE));
        feedback.getStyleClass().setAll("label", "lesson-feedback", model.predictedRight() ? "right" : "wrong");
        showStep(lesson);
        showGoals(lesson);
        // The focus lets Enter go on. It is asked for later, because the lanes take it when a lesson starts.
        Platform.runLater((unanswered.isPresent() ? choices.getChildren().get(0) : next)::requestFocus);
    }

    private Node choice(String text) {
        Button button = Ui.button(Message.verbatim(text), () -> model.predict(text), "answer");
        button.setWrapText(true);
        button.setMinHeight(USE_PREF_SIZE);
        return button;
    }

    private void showStep(Lesson lesson) {
        int index = model.step.get();
        int count = lesson.steps().size();
        Ui.setHeading(
                stepNumber,
                Message.of("gui.lessons.panel.step", index + 1, count).text());
        stepText.setText(lesson.steps().get(index).get(Lesson.TEXT));
        back.setDisable(index == 0);
        next.setDisable(index == count - 1);
    }

    private void showGoals(Lesson lesson) {
        Ui.reveal(goalsHeading, !lesson.goals().isEmpty());
        goals.getChildren().clear();
        for (int i = 0; i < model.goalStates.get().size(); i++) {
            goals.getChildren()
                    .add(goal(lesson.goals().get(i), model.goalStates.get().get(i)));
        }
    }

    private Node goal(Goal goal, LessonViewModel.GoalState state) {
        boolean met = state == LessonViewModel.GoalState.MET;
        Message spoken = Message.of(met ? "gui.lessons.panel.met" : "gui.lessons.panel.notMet", goal.text());
        Label text = Ui.paragraph(Message.verbatim(goal.text()));
        text.setAccessibleText(spoken.text());
        VBox words = Ui.growing(new VBox(text));
        List<Node> lines = words.getChildren();
        if (state == LessonViewModel.GoalState.BLOCKED) {
            boolean aboutPolicies = goal.settings().get(Goal.CHANGE) == Goal.Freedom.POLICIES;
            String reason = aboutPolicies ? "gui.lessons.panel.needsTraffic" : "gui.lessons.panel.needsPolicies";
            lines.add(Ui.paragraph(Message.of(reason), "muted"));
            lines.add(Ui.button(Message.of("gui.lessons.panel.putBack"), model::reset, "link", "put-back"));
        } else if (!met && goal.hasSolution()) {
            lines.add(Ui.button(Message.of("gui.lessons.panel.showMe"), () -> model.solve(goal), "link", "show-me"));
        }
        Node icon = new FontIcon(met ? Feather.CHECK_CIRCLE : Feather.CIRCLE);
        return Ui.styled(new HBox(icon, words), "goal", met ? "met" : "unmet");
    }
}
