package dev.ratelab.bench;

import dev.ratelab.gui.App;
import dev.ratelab.model.Durations;
import dev.ratelab.scenario.Presets;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.WindowDriver;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import javafx.animation.AnimationTimer;
import javafx.application.Platform;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.Scene;
import javafx.scene.control.Slider;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.VBox;
import javafx.stage.Stage;
import org.jfree.chart.ChartFactory;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.ValueAxis;
import org.jfree.chart.fx.ChartViewer;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;
import org.testfx.api.FxToolkit;

/** The process that {@link WindowSpeed} starts under a virtual display. It prints one measurement. */
public final class WindowProbe {
    private static final int LANES = 6;
    private static final int POINTS = 2400;
    private static final int MOVES = 4;
    private static final long WARM_UP_NANOS = 3 * Durations.SECOND;
    private static final long MEASURED_NANOS = 4 * Durations.SECOND;

    private WindowProbe() {}

    public static void main(String[] args) throws TimeoutException {
        try {
            switch (args[0]) {
                case "stock" -> System.out.println(stock());
                case "lanes" -> System.out.println(lanes(Long.parseLong(args[1])));
                default -> sliders();
            }
            System.exit(0);
        } catch (RuntimeException e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    /** Six line charts as they come, each scrolled once a frame. */
    private static double stock() throws TimeoutException {
        FxToolkit.registerPrimaryStage();
        List<ValueAxis> axes = new ArrayList<>();
        WindowDriver.get(() -> {
            VBox charts = new VBox();
            Random random = new Random(1);
            for (int lane = 0; lane < LANES; lane++) {
                XYSeries series = new XYSeries("tokens");
                double level = 0;
                for (int x = 0; x < POINTS; x++) {
                    level = Math.max(0, Math.min(100, level + 4 * random.nextGaussian()));
                    series.add(x, level);
                }
                JFreeChart chart = ChartFactory.createXYLineChart(null, null, null, new XYSeriesCollection(series));
                chart.removeLegend();
                ChartViewer viewer = new ChartViewer(chart);
                viewer.setPrefSize(1200, 130);
                charts.getChildren().add(viewer);
                axes.add(chart.getXYPlot().getDomainAxis());
            }
            Stage stage = new Stage();
            stage.setScene(new Scene(charts));
            stage.show();
            return stage;
        });
        int[] frame = {0};
        return framesPerSecond(() -> {
            int shift = frame[0]++ % 50;
            axes.forEach(axis -> axis.setRange(shift, POINTS - 50.0 + shift));
            return true;
        });
    }

    /** Counts only the frames that bring new pictures. */
    private static double lanes(long requests) {
        int clients = (int) Math.max(1, requests / 1000);
        String traffic = "{\"clients\": " + clients + ", \"pattern\": {\"type\": \"poisson\", \"rate\": \"" + requests
                + "/m\"}}";
        Scenario scenario = Lab.scenario(
                "\"duration\": \"1m\"",
                traffic,
                Lab.policy(Lab.window("fixed-window", 30, "2s")),
                Lab.policy(Lab.window("sliding-log", 30, "2s")),
                Lab.policy(Lab.window("sliding-counter", 30, "2s")),
                Lab.policy(Lab.bucket(20, "15/s")),
                Lab.policy("{\"type\": \"leaky-bucket\", \"capacity\": 20, \"rate\": \"15/s\"}"),
                Lab.policy("{\"type\": \"gcra\", \"burst\": 20, \"rate\": \"15/s\"}"));
        WindowDriver desk = WindowDriver.open(scenario, 1600, 960);
        desk.act(desk.session.playback::play);
        Object[] last = {null};
        return framesPerSecond(() -> {
            Object now = desk.main.simulate.timeline.stills.get();
            boolean fresh = !now.equals(last[0]);
            last[0] = now;
            return fresh;
        });
    }

    static double framesPerSecond(BooleanSupplier frame) {
        CompletableFuture<Double> rate = new CompletableFuture<>();
        long startNanos = System.nanoTime() + WARM_UP_NANOS;
        Platform.runLater(() -> new AnimationTimer() {
            private int frames;

            @Override
            public void handle(long unused) {
                long elapsedNanos = System.nanoTime() - startNanos;
                frames += frame.getAsBoolean() && elapsedNanos > 0 ? 1 : 0;
                if (elapsedNanos > MEASURED_NANOS) {
                    stop();
                    rate.complete(frames * 1e9 / elapsedNanos);
                }
            }
        }.start());
        return rate.join();
    }

    /** Moves the first policy slider and the first traffic slider of every preset. */
    private static void sliders() {
        WindowDriver desk = WindowDriver.open(App.FIRST_PRESET);
        Map<String, List<double[]>> moves = new LinkedHashMap<>();
        for (String id : Presets.ids()) {
            desk.act(() -> desk.main.files.openPreset(id)).rest(10 * Durations.SECOND);
            List<Node> lists = WindowDriver.get(
                    () -> List.copyOf(((Parent) desk.stage.getScene().lookup(".cards")).getChildrenUnmodifiable()));
            for (int list = 1; list >= 0; list--) {
                Node cards = lists.get(list);
                Slider slider = WindowDriver.get(() -> (Slider) cards.lookup(".slider"));
                for (int move = 0; slider != null && move < MOVES; move++) {
                    moves.computeIfAbsent(
                                    list == 1 ? "a policy's slider" : "a source's slider", unused -> new ArrayList<>())
                            .add(move(desk, slider, move % 4 < 2 ? KeyCode.RIGHT : KeyCode.LEFT));
                }
            }
        }
        moves.forEach((label, all) -> {
            double[] frames = all.stream().mapToDouble(each -> each[0]).sorted().toArray();
            double[] millis = all.stream().mapToDouble(each -> each[1]).sorted().toArray();
            int high = frames.length * 95 / 100;
            System.out.printf(
                    Locale.ROOT,
                    "%s, %d moves\tmedian %.0f frames (%.0f ms), p95 %.0f (%.0f ms), most %.0f%n",
                    label,
                    frames.length,
                    frames[frames.length / 2],
                    millis[frames.length / 2],
                    frames[high],
                    millis[high],
                    frames[frames.length - 1]);
        });
    }

    /** The frames up to and including the one that draws the move's lanes and pictures, and the time until that is painted. */
    private static double[] move(WindowDriver desk, Slider slider, KeyCode key) {
        CompletableFuture<double[]> shown = new CompletableFuture<>();
        Platform.runLater(() -> {
            long startNanos = System.nanoTime();
            slider.fireEvent(new KeyEvent(KeyEvent.KEY_PRESSED, "", "", key, false, false, false, false));
            Scenario edited = desk.session.document.scenario();
            new AnimationTimer() {
                private int frames;
                private boolean drawn;

                @Override
                public void handle(long unused) {
                    if (drawn) {
                        stop();
                        shown.complete(new double[] {frames, (System.nanoTime() - startNanos) / 1e6});
                        return;
                    }
                    frames++;
                    drawn = desk.session.runner.problemProperty().get().isPresent()
                            || desk.main
                                    .simulate
                                    .timeline
                                    .stills
                                    .get()
                                    .filter(stills ->
                                            stills.of().run().scenario().equals(edited))
                                    .isPresent();
                }
            }.start();
        });
        return shown.join();
    }
}
