package dev.ratelab.gui.lessons;

import atlantafx.base.theme.Styles;
import dev.ratelab.analysis.lesson.Goal;
import dev.ratelab.analysis.lesson.Lesson;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.model.Settings;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import javafx.application.Platform;
import javafx.beans.property.ReadOnlyIntegerProperty;
import javafx.collections.SetChangeListener;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** The open lesson, beside the lanes. */
public final class LessonPanel extends VBox {
    private final Session session;
    private final Course course;
    private final VBox goals = Ui.styled(new VBox(), "form");
    private List<String> goalStates = List.of();

    public LessonPanel(Session session, Course course) {
        this.session = session;
        this.course = course;
        getStyleClass().addAll("panel", "lesson");
        setId("lesson");
        course.lessonProperty().subscribe(unused -> refresh());
        course.predictedProperty().subscribe(unused -> refresh());
        course.met().addListener((SetChangeListener<Goal>) change -> refreshGoals());
        session.document().scenarioProperty().addListener((unused, before, now) -> refreshGoals());
    }

    private void refresh() {
        Ui.reveal(this, course.lessonProperty().get().isPresent());
        getChildren().clear();
        goalStates = List.of();
        course.lessonProperty().get().ifPresent(lesson -> {
            getChildren()
                    .add(Ui.row(
                            Ui.growing(Ui.paragraph(lesson.title(), "card-title")),
                            Ui.iconButton(Feather.ROTATE_CCW, "Put the lesson's settings back", course::reset),
                            Ui.iconButton(Feather.X, "Leave the lesson", course::leave)));
            Optional<String> predicted = course.predictedProperty().get();
            if (lesson.prediction().isPresent() && predicted.isEmpty()) {
                ask(lesson.prediction().get());
                return;
            }
            predicted.ifPresent(choice -> reveal(lesson.prediction().orElseThrow(), choice));
            addSteps(lesson.steps());
            if (!lesson.goals().isEmpty()) {
                getChildren().addAll(Ui.heading("Goals"), goals);
                refreshGoals();
            }
        });
    }

    private void ask(Settings prediction) {
        getChildren().addAll(Ui.heading("Predict first"), Ui.paragraph(prediction.get(Lesson.QUESTION)));
        for (String choice : prediction.get(Lesson.CHOICES)) {
            Button button = Ui.button(choice, () -> course.predict(choice), "answer");
            button.setWrapText(true);
            button.setMinHeight(USE_PREF_SIZE);
            getChildren().add(button);
        }
        focusLater(lookup(".answer"));
    }

    private void reveal(Settings prediction, String choice) {
        boolean right = choice.equals(prediction.get(Lesson.ANSWER));
        getChildren()
                .add(Ui.paragraph(
                        (right ? "Right: " : "The answer is: ") + prediction.get(Lesson.ANSWER) + ". "
                                + prediction.get(Lesson.BECAUSE),
                        "verdict",
                        "prediction",
                        right ? "allowed" : "delayed"));
    }

    private void addSteps(List<Settings> steps) {
        ReadOnlyIntegerProperty step = course.stepProperty();
        Label heading = Ui.heading("");
        Label text = Ui.paragraph("");
        heading.textProperty().bind(step.map(index -> "STEP " + (index.intValue() + 1) + " OF " + steps.size()));
        text.textProperty()
                .bind(step.map(index ->
                        steps.get(Math.min(index.intValue(), steps.size() - 1)).get(Lesson.TEXT)));
        Button back = Ui.button("Back", () -> course.goTo(step.get() - 1), Styles.SMALL);
        Button next = Ui.button("Next", () -> course.goTo(step.get() + 1), Styles.SMALL, Styles.ACCENT);
        back.disableProperty().bind(step.isEqualTo(0));
        next.disableProperty().bind(step.greaterThanOrEqualTo(steps.size() - 1));
        getChildren().addAll(Ui.row(heading, Ui.spacer(), Ui.rigid(back), Ui.rigid(next)), text);
        focusLater(next);
    }

    /** So that Enter goes on. Later, because starting a lesson also turns to the lanes, which take the focus. */
    private static void focusLater(Node control) {
        Platform.runLater(control::requestFocus);
    }

    private void refreshGoals() {
        course.lessonProperty().get().ifPresent(lesson -> {
            List<String> states = lesson.goals().stream()
                    .map(goal -> course.met().contains(goal)
                            ? "met"
                            : goal.allows(session.document().scenario(), lesson.scenario()) ? "open" : "barred")
                    .toList();
            if (!states.equals(goalStates)) {
                goalStates = states;
                goals.getChildren()
                        .setAll(IntStream.range(0, states.size())
                                .mapToObj(i -> goal(lesson.goals().get(i), states.get(i)))
                                .toList());
            }
        });
    }

    private Node goal(Goal goal, String state) {
        boolean met = state.equals("met");
        Label text = Ui.paragraph(goal.text());
        text.setAccessibleText((met ? "Met: " : "Not met: ") + goal.text());
        VBox words = Ui.growing(new VBox(text));
        if (state.equals("barred")) {
            words.getChildren()
                    .add(Ui.paragraph(
                            "This one needs the lesson's own "
                                    + (goal.settings().get(Goal.CHANGE) == Goal.Freedom.POLICIES
                                            ? "traffic"
                                            : "policies")
                                    + ".",
                            "muted"));
            words.getChildren().add(Ui.button("Put the settings back", course::reset, "link"));
        } else if (!met && goal.hasSolution()) {
            words.getChildren().add(Ui.button("Show me", () -> course.solve(goal), "link"));
        }
        return Ui.styled(new HBox(new FontIcon(met ? Feather.CHECK_CIRCLE : Feather.CIRCLE), words), "goal", state);
    }
}
