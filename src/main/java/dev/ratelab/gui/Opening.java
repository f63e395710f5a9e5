package dev.ratelab.gui;

import dev.ratelab.chart.Charts;
import dev.ratelab.chart.Figure;
import dev.ratelab.chart.LanesFigure;
import dev.ratelab.chart.Palette;
import dev.ratelab.log.Logs;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.util.concurrent.CompletableFuture;
import javafx.animation.AnimationTimer;
import javafx.application.Platform;
import javafx.scene.Scene;
import javafx.scene.layout.StackPane;
import javafx.stage.Stage;

/**
 * The first scenario's figure, which fills the window while the controls load. Styling those takes longer than starting
 * Java, running the scenario and drawing it together.
 */
final class Opening {
    private final CompletableFuture<Figure> figure;

    /** Runs the scenario on another core while the toolkit starts. */
    Opening(CompletableFuture<Scenario> first) {
        figure = first.thenApplyAsync(
                        scenario -> LanesFigure.of(scenario, new Traffic(scenario.recipe(), new Logs()), Progress.NONE))
                .thenCombine(CompletableFuture.runAsync(Charts::load), (made, loaded) -> made);
    }

    /** Gives the stage the figure as its scene, and goes on once that is on the screen. */
    void fill(Stage stage, Look look, Runnable then) {
        Look.loadFonts();
        Figure drawn = figure.join();
        ChartPane pane = new ChartPane(look);
        pane.show(drawn.drawing());
        // A scene that starts without a size would shrink to its content's at the first snapshot.
        pane.setPrefSize(drawn.width() * look.scale(), drawn.height() * look.scale());
        pane.setMaxSize(ChartPane.USE_PREF_SIZE, ChartPane.USE_PREF_SIZE);
        Scene scene = new Scene(
                new StackPane(pane),
                javafx.scene.paint.Color.web(Palette.hex(look.palette().page())));
        stage.setScene(scene);
        stage.setTitle("RateLab");
        new AnimationTimer() {
            private int frames;

            @Override
            public void handle(long now) {
                if (++frames == 2) {
                    // Any change makes this frame wait until the first has been painted.
                    scene.setCursor(javafx.scene.Cursor.WAIT);
                } else if (frames == 3) {
                    stop();
                    Platform.runLater(() -> {
                        then.run();
                        scene.setCursor(null);
                    });
                }
            }
        }.start();
    }
}
