package dev.ratelab.gui.lessons;

import atlantafx.base.theme.Styles;
import dev.ratelab.analysis.lesson.Lesson;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.View;
import dev.ratelab.model.Words;
import dev.ratelab.scenario.LessonFile;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.VBox;

/** The lessons to choose from. */
public final class LessonsView implements View {
    private final ScrollPane root;

    public LessonsView(Session session, Course course) {
        Button open = Ui.button(
                "Open a lesson file…",
                () -> session.prompts().openFiles("Open a lesson").stream()
                        .findFirst()
                        .ifPresent(file -> session.attempt(() -> course.open(file))));
        VBox page = Ui.styled(
                new VBox(Ui.row(
                        Ui.growing(Ui.paragraph(
                                "Each lesson asks for a prediction, shows what really happens, and sets goals that tick themselves off.",
                                "muted")),
                        Ui.rigid(open))),
                "page",
                "wide");
        LessonFile.index().forEach((heading, ids) -> {
            FlowPane tiles = Ui.styled(new FlowPane(), "flow", "tiles");
            ids.forEach(id -> tiles.getChildren().add(tile(id, course)));
            page.getChildren().addAll(Ui.heading(heading), tiles);
        });
        root = Ui.scrolling(page);
    }

    private static Node tile(String id, Course course) {
        Lesson lesson = LessonFile.load(id);
        Button start =
                Ui.button("Start", () -> course.start(lesson), Styles.SMALL, Styles.ACCENT, Styles.BUTTON_OUTLINED);
        start.setId("start-" + id);
        start.setAccessibleText("Start " + lesson.title());
        VBox tile = Ui.styled(
                Ui.card(
                        Ui.paragraph(lesson.title(), "card-title"),
                        Ui.paragraph(lesson.settings().find(Lesson.SUMMARY).orElse(""), "muted"),
                        Ui.spacer(),
                        Ui.row(
                                Ui.label(
                                        Words.count(lesson.steps().size(), "step") + ", "
                                                + Words.count(lesson.goals().size(), "goal"),
                                        "muted"),
                                Ui.spacer(),
                                start)),
                "tile");
        tile.setOnMouseClicked(event -> start.fire());
        return tile;
    }

    @Override
    public Node node() {
        return root;
    }

    @Override
    public void focus() {
        Ui.focusInside(root, root.getContent().lookup(".tile .button"));
    }

    @Override
    public boolean wantsCards() {
        return false;
    }
}
