package dev.ratelab.gui.log;

import dev.ratelab.chart.Box;
import dev.ratelab.chart.Pen;
import dev.ratelab.gui.ChartPane;
import dev.ratelab.gui.Grids;
import dev.ratelab.gui.Look;
import dev.ratelab.gui.Ui;
import dev.ratelab.log.LogFacts;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
import dev.ratelab.report.Table;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import javafx.animation.AnimationTimer;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import javafx.scene.Scene;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.stage.Window;

/** What the previewed log holds, or why it cannot be read, under the progress of reading it. */
final class LogFactsView extends VBox {
    private final ChartPane volume;
    private final VBox body = Ui.styled(new VBox(), "log-facts");

    LogFactsView(Look look, LogPreview preview) {
        volume = Ui.styled(new ChartPane(look), "log-volume");
        volume.setAccessibleText("Requests over time");
        int more = preview.log().logs().size() - 1;
        Label title = Ui.name(
                Source.fileName(preview.log().logs().get(0))
                        + (more > 0 ? " and " + Words.count(more, "more file") : ""),
                "card-title");
        Label state = Ui.label("", "muted");
        ProgressBar bar = new ProgressBar(0);
        bar.setAccessibleText("Reading the log");
        AnimationTimer follower = new AnimationTimer() {
            @Override
            public void handle(long now) {
                bar.setProgress(preview.share());
                bar.setVisible(preview.share() > 0 || body.getChildren().isEmpty());
                if (!preview.busyProperty().get()) {
                    bar.setVisible(false);
                    stop();
                }
            }
        };
        // The worker outlives the dialog, so it is listened to only while the dialog is on screen.
        ObservableValue<Boolean> showing = sceneProperty()
                .flatMap(Scene::windowProperty)
                .flatMap(Window::showingProperty)
                .orElse(false);
        preview.busyProperty().when(showing).subscribe(busy -> follower.start());
        Runnable refresh = () -> {
            Optional<LogFacts> facts = preview.factsProperty().get();
            Optional<InputException> problem = preview.problemProperty().get();
            state.setText(
                    facts.map(LogFacts::formatTitle).map(Message::text).orElse(problem.isPresent() ? "" : "Reading…"));
            body.getChildren().clear();
            facts.ifPresent(this::show);
            problem.ifPresent(bad -> body.getChildren()
                    .addAll(
                            Ui.paragraph(bad.describe(), "problem"),
                            Ui.paragraph("The log is read again whenever an option on the right changes.", "muted")));
        };
        preview.factsProperty().subscribe(refresh);
        preview.problemProperty().subscribe(refresh);
        refresh.run();
        getChildren().addAll(Ui.row(title, Ui.rigid(state), Ui.growing(bar)), body);
        getStyleClass().add("log-facts");
    }

    private void show(LogFacts facts) {
        volume.show((pen, box) -> drawVolume(pen, box, facts.volume()));
        FlowPane figures = new FlowPane(
                figure(facts.requests(), "requests"),
                figure(facts.clients(), facts.key().isEmpty() ? "clients" : "clients, by " + facts.key()),
                figure(facts.skipped(), "skipped"));
        body.getChildren()
                .add(Ui.card(
                        Ui.styled(figures, "log-figures"),
                        volume,
                        Ui.paragraph(
                                Ui.sentence(facts.range().text())
                                        + (facts.endTimes()
                                                ? ". Each request starts at its logged end less its duration."
                                                : ""),
                                "muted")));
        facts.notes().forEach(note -> body.getChildren().add(Ui.paragraph(Ui.sentence(note.text()), "note")));
        HBox tops = Ui.styled(new HBox(), "log-tops");
        for (Table table : facts.tables().subList(0, 2)) {
            Region grid = (Region) Grids.grid(table);
            grid.setPrefWidth(1);

            tops.getChildren().add(Ui.growing(grid));
        }
        body.getChildren().add(Ui.card(tops));
    }

    private static Node figure(long count, String noun) {
        return new VBox(Ui.label(Numbers.grouped(count), "big-figure"), Ui.label(noun, "muted"));
    }

    private static void drawVolume(Pen pen, Box box, List<Integer> slices) {
        double most = Collections.max(slices);
        double width = box.width() / slices.size();
        for (int i = 0; i < slices.size(); i++) {
            double height = slices.get(i) == 0 ? 0 : Math.max(1, (box.height() - 1) * slices.get(i) / most);
            pen.fill(
                    new Box(box.x() + i * width, box.bottom() - 1 - height, Math.max(1, width - 1), height),
                    pen.palette().offered());
        }
        pen.line(
                box.x(),
                box.bottom() - 0.5,
                box.right(),
                box.bottom() - 0.5,
                pen.palette().border(),
                1);
    }
}
