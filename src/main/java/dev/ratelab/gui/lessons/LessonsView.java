package dev.ratelab.gui.lessons;

import atlantafx.base.theme.Styles;
import dev.ratelab.analysis.lesson.Lesson;
import dev.ratelab.gui.View;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.controls.VerticalScrollPane;
import dev.ratelab.scenario.LessonFile;
import dev.ratelab.text.Message;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.VBox;

/** The lessons to choose from. */
public final class LessonsView extends VerticalScrollPane implements View {
    private final LessonViewModel model;

    @FXML
    private VBox page;

    public LessonsView(LessonViewModel model) {
        this.model = model;
        Ui.loadInto(this);
        Ui.onClick(page, "open-lesson", model::chooseFile);
        LessonFile.index().forEach((heading, ids) -> {
            FlowPane tiles = Ui.styled(new FlowPane(), "flow", "tiles");
            ids.forEach(id -> tiles.getChildren().add(tile(id)));
            page.getChildren().addAll(Ui.heading(Message.verbatim(heading)), tiles);
        });
    }

    private Node tile(String id) {
        Lesson lesson = LessonFile.load(id);
        Button start = Ui.button(Message.of("gui.lessons.list.start"), () -> model.start(lesson), "small", "accent");
        Ui.styled(start, Styles.BUTTON_OUTLINED).setId("start-" + id);
        start.setAccessibleText(
                Message.of("gui.lessons.list.startNamed", lesson.title()).text());
        Message size = Message.of(
                "gui.lessons.list.size", lesson.steps().size(), lesson.goals().size());
        Node title = Ui.paragraph(Message.verbatim(lesson.title()), "card-title");
        Message summary =
                Message.verbatim(lesson.settings().find(Lesson.SUMMARY).orElse(""));
        Node foot = Ui.row(Ui.label(size, "muted"), Ui.spacer(), start);
        Node tile = Ui.card(title, Ui.paragraph(summary, "muted"), Ui.spacer(), foot);
        tile.setOnMouseClicked(event -> start.fire());
        return Ui.styled(tile, "tile");
    }

    @Override
    public void focus() {
        Ui.focusInside(this, page.lookup(".tile .button"));
    }
}
