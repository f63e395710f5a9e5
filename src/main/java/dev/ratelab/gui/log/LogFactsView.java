package dev.ratelab.gui.log;

import dev.ratelab.chart.Box;
import dev.ratelab.chart.Pen;
import dev.ratelab.gui.appearance.Appearance;
import dev.ratelab.gui.controls.ChartPane;
import dev.ratelab.gui.controls.TableControls;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.log.LogFacts;
import dev.ratelab.model.Numbers;
import dev.ratelab.report.Table;
import dev.ratelab.text.Message;
import java.util.Optional;
import javafx.animation.AnimationTimer;
import javafx.fxml.FXML;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Shows the progress of reading a log, and then what the log holds or why it cannot be read. */
final class LogFactsView extends VBox {
    private final ChartPane volume;

    @FXML
    private HBox header;

    @FXML
    private Label state;

    @FXML
    private ProgressBar progress;

    @FXML
    private VBox factsBox;

    @FXML
    private VBox summary;

    @FXML
    private Label requests;

    @FXML
    private Label clients;

    @FXML
    private VBox clientsFigure;

    @FXML
    private Label skipped;

    @FXML
    private Label range;

    @FXML
    private VBox notes;

    @FXML
    private HBox tops;

    @FXML
    private VBox problemBox;

    LogFactsView(Appearance look, LogPreviewViewModel model) {
        Ui.loadInto(this);
        header.getChildren().add(0, Ui.withId("log-title", Ui.name(model.title().text(), "card-title")));
        volume = Ui.styled(new ChartPane(look), "log-volume");
        volume.setAccessibleText(Message.of("gui.log.preview.volume").text());
        summary.getChildren().add(1, volume);
        Ui.bindText(state, model.state());
        model.problem().subscribe(problem -> {
            Ui.reveal(problemBox, problem != null);
            problemBox
                    .getChildren()
                    .set(0, Ui.paragraph(problem == null ? Message.NONE : problem.problem(), "problem"));
        });
        Ui.showWhile(factsBox, model.facts().map(unused -> true).orElse(false));
        model.facts()
                .subscribe(facts ->
                        Optional.ofNullable(facts).map(LogFactsViewModel::new).ifPresent(this::show));

        // The reading is on another thread, so the bar asks how far it is on every frame.
        AnimationTimer follower = new AnimationTimer() {
            @Override
            public void handle(long now) {
                progress.setProgress(model.shareRead());
                progress.setVisible(model.showsProgress());
                if (!model.loading().getValue()) {
                    stop();
                }
            }
        };
        model.loading().subscribe(loading -> follower.start());
    }

    private void show(LogFactsViewModel model) {
        LogFacts facts = model.facts();
        requests.setText(Numbers.grouped(facts.requests()));
        clients.setText(Numbers.grouped(facts.clients()));
        skipped.setText(Numbers.grouped(facts.skipped()));
        clientsFigure.getChildren().setAll(clients, Ui.label(model.clientsCaption(), "muted"));
        range.setText(Ui.sentence(model.range().text()));
        volume.show((pen, box) -> drawVolume(pen, box, model.barHeights()));
        notes.getChildren()
                .setAll(facts.notes().stream()
                        .map(note -> Ui.paragraph(Message.verbatim(Ui.sentence(note.text())), "note"))
                        .toList());
        Ui.reveal(notes, !facts.notes().isEmpty());
        tops.getChildren().clear();
        for (Table table : model.tables()) {
            Region grid = (Region) TableControls.grid(table);
            grid.setPrefWidth(1);
            tops.getChildren().add(Ui.growing(grid));
        }
    }

    private static void drawVolume(Pen pen, Box box, double[] heights) {
        double width = box.width() / heights.length;
        for (int i = 0; i < heights.length; i++) {
            double height = heights[i] == 0 ? 0 : Math.max(1, (box.height() - 1) * heights[i]);
            pen.fill(
                    new Box(box.x() + i * width, box.bottom() - 1 - height, Math.max(1, width - 1), height),
                    pen.palette().offered());
        }
        double baseline = box.bottom() - 0.5;
        pen.line(box.x(), baseline, box.right(), baseline, pen.palette().border(), 1);
    }
}
