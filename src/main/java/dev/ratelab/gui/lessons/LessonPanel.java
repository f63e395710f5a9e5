package dev.ratelab.gui.lessons;

import dev.ratelab.analysis.lesson.Goal;
import dev.ratelab.analysis.lesson.Lesson;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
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
    private Label title;

    @FXML
    private Button reset;

    @FXML
    private Button leave;

    @FXML
    private Node prediction;

    @FXML
    private Label question;

    @FXML
    private VBox choices;

    @FXML
    private Label feedback;

    @FXML
    private Node steps;

    @FXML
    private Label stepNumber;

    @FXML
    private Button back;

    @FXML
    private Button next;

    @FXML
    private Label stepText;

    @FXML
    private Node goalsHeading;

    @FXML
    private VBox goals;

    public LessonPanel(LessonViewModel model) {
        this.model = model;
        Ui.showWhile(this, model.lesson.map(Optional::isPresent));
        model.lesson.subscribe(lesson -> lesson.ifPresent(this::show));
        model.predicted.subscribe(choice -> model.lesson.get().ifPresent(this::show));
        model.step.subscribe(index -> model.lesson.get().ifPresent(this::showStep));
        model.goalStates.subscribe(states -> model.lesson.get().ifPresent(lesson -> showGoals(lesson.goals(), states)));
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
        Optional<Settings> unanswered =
                lesson.prediction().filter(asked -> model.predicted.get().isEmpty());
        Ui.reveal(prediction, unanswered.isPresent());
        Ui.reveal(steps, unanswered.isEmpty());
        unanswered.ifPresent(asked -> {
            question.setText(asked.get(Lesson.QUESTION));
            choices.getChildren()
                    .setAll(asked.get(Lesson.CHOICES).stream().map(this::choice).toList());
        });
        Ui.reveal(feedback, model.feedback().isPresent());
        feedback.setText(model.feedback().orElse(Message.NONE).text());
        feedback.getStyleClass().setAll("label", "lesson-feedback", model.predictedRight() ? "right" : "wrong");
        showStep(lesson);
        showGoals(lesson.goals(), model.goalStates.get());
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
        Ui.setHeading(
                stepNumber,
                Message.of("gui.lessons.panel.step", index + 1, lesson.steps().size())
                        .text());
        stepText.setText(lesson.steps().get(index).get(Lesson.TEXT));
        back.setDisable(index == 0);
        next.setDisable(index == lesson.steps().size() - 1);
    }

    private void showGoals(List<Goal> all, List<LessonViewModel.GoalState> states) {
        Ui.reveal(goalsHeading, !all.isEmpty());
        goals.getChildren()
                .setAll(IntStream.range(0, states.size())
                        .mapToObj(i -> goal(all.get(i), states.get(i)))
                        .toList());
    }

    private Node goal(Goal goal, LessonViewModel.GoalState state) {
        boolean met = state == LessonViewModel.GoalState.MET;
        Label text = Ui.paragraph(Message.verbatim(goal.text()));
        text.setAccessibleText(Message.of(met ? "gui.lessons.panel.met" : "gui.lessons.panel.notMet", goal.text())
                .text());
        VBox words = Ui.growing(new VBox(text));
        if (state == LessonViewModel.GoalState.BLOCKED) {
            boolean aboutPolicies = goal.settings().get(Goal.CHANGE) == Goal.Freedom.POLICIES;
            Message reason =
                    Message.of(aboutPolicies ? "gui.lessons.panel.needsTraffic" : "gui.lessons.panel.needsPolicies");
            words.getChildren()
                    .addAll(
                            Ui.paragraph(reason, "muted"),
                            Ui.button(Message.of("gui.lessons.panel.putBack"), model::reset, "link", "put-back"));
        } else if (!met && goal.hasSolution()) {
            words.getChildren()
                    .add(Ui.button(Message.of("gui.lessons.panel.showMe"), () -> model.solve(goal), "link", "show-me"));
        }
        return Ui.styled(
                new HBox(new FontIcon(met ? Feather.CHECK_CIRCLE : Feather.CIRCLE), words),
                "goal",
                met ? "met" : "unmet");
    }
}
