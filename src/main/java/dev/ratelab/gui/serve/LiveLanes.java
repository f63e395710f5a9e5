package dev.ratelab.gui.serve;

import dev.ratelab.analysis.Summary;
import dev.ratelab.analysis.Trace;
import dev.ratelab.chart.Drawing;
import dev.ratelab.chart.LaneHead;
import dev.ratelab.chart.LanePlot;
import dev.ratelab.chart.LaneTotals;
import dev.ratelab.chart.LanesFigure;
import dev.ratelab.chart.OfferedPlot;
import dev.ratelab.chart.Pen;
import dev.ratelab.chart.TimeAxis;
import dev.ratelab.gui.App;
import dev.ratelab.gui.ChartPane;
import dev.ratelab.gui.Look;
import dev.ratelab.gui.Ui;
import dev.ratelab.model.Durations;
import dev.ratelab.serve.LiveLane;
import dev.ratelab.serve.Monitor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import javafx.scene.AccessibleRole;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/**
 * The offered traffic and a lane per policy, sliding past as time does. Pictures are made off the application thread,
 * and each frame draws only part of one, so a frame costs the same at any rate of requests.
 */
final class LiveLanes extends VBox {
    private static final long PICTURE_EVERY_NANOS = Durations.SECOND / 8;
    private static final double ROOMY_WIDTH = 700;
    private static final double LEAST_LANE = 98;
    private static final double MOST_LANE = 234;

    private final Look look;
    private final Row offered;
    private final Row axis;
    private final List<Row> rows = new ArrayList<>();
    private final VBox stack = Ui.styled(new VBox(), "lanes");
    private final Deque<Runnable> undrawn = new ArrayDeque<>();
    private final Executor painter = App.threads().background();
    private Optional<Monitor> monitor = Optional.empty();
    private @Nullable CompletableFuture<Monitor.Picture> coming;
    private List<String> clients = List.of();
    private long spanNanos;
    private long askedNanos;

    /** A heading, a plot and figures side by side, as in the simulated lanes. */
    private final class Row extends Region {
        final ChartPane head = new ChartPane(look);
        final ChartPane plot = new ChartPane(look);
        final ChartPane side = new ChartPane(look);

        /** What each pane last drew, so that one which has not changed is left alone. */
        private final Map<ChartPane, List<Object>> drawn = new HashMap<>();

        Row(double least, double most) {
            getChildren().addAll(head, plot, side);
            getStyleClass().add("time-track");
            minHeightProperty().bind(look.changes().map(unused -> Math.ceil(least * look.scale())));
            maxHeightProperty().bind(look.changes().map(unused -> Math.ceil(most * look.scale())));
            prefHeightProperty().bind(minHeightProperty());
        }

        void show(ChartPane pane, Drawing drawing, Object... content) {
            if (!List.of(content).equals(drawn.put(pane, List.of(content)))) {
                pane.show(drawing);
            }
        }

        @Override
        protected void layoutChildren() {
            double left = snapSizeX(LaneHead.WIDTH * look.scale());
            double right =
                    snapSizeX((getWidth() / look.scale() < ROOMY_WIDTH ? LaneTotals.NARROW_WIDTH : LaneTotals.WIDTH)
                            * look.scale());
            head.resizeRelocate(0, 0, left, getHeight());
            plot.resizeRelocate(left, 0, Math.max(0, getWidth() - left - right), getHeight());
            side.resizeRelocate(getWidth() - right, 0, right, getHeight());
        }
    }

    LiveLanes(Look look, long spanNanos) {
        this.look = look;
        this.spanNanos = spanNanos;
        offered = new Row(LanesFigure.OFFERED_HEIGHT, LanesFigure.OFFERED_HEIGHT);
        axis = Ui.styled(new Row(LanesFigure.AXIS_HEIGHT, LanesFigure.AXIS_HEIGHT), "axis");
        offered.side.show(OfferedPlot.legend());
        offered.maxWidthProperty().bind(stack.widthProperty());
        axis.maxWidthProperty().bind(stack.widthProperty());
        ScrollPane scroll = Ui.growing(Ui.scrolling(stack));
        scroll.setFitToHeight(true);
        getChildren().addAll(offered, scroll, axis);
        getStyleClass().add("timeline");
    }

    void watch(Optional<Monitor> next) {
        monitor = next;
        coming = null;
        undrawn.clear();
    }

    void showLast(long nanos) {
        spanNanos = nanos;
    }

    /** The clients that have lately been rejected most. */
    List<String> clients() {
        return clients;
    }

    void frame(long pulseNanos) {
        if (undrawn.isEmpty() && coming != null && coming.isDone()) {
            Monitor.Picture picture = coming.join();
            coming = null;
            show(picture);
        }
        // Two rows a frame where there are many, so that the last is not long behind the first.
        for (int left = 1 + rows.size() / 8; left > 0 && !undrawn.isEmpty(); left--) {
            undrawn.remove().run();
        }
        if (coming == null
                && undrawn.size() <= 1
                && monitor.isPresent()
                && pulseNanos - askedNanos >= PICTURE_EVERY_NANOS) {
            Monitor source = monitor.get();
            long nanos = spanNanos;
            int columns = (int) LanePlot.timeBox(offered.plot.box()).width();
            askedNanos = pulseNanos;
            coming = CompletableFuture.supplyAsync(() -> source.picture(nanos, columns), painter);
        }
    }

    private void show(Monitor.Picture picture) {
        List<LiveLane> lanes = picture.lanes();
        clients = picture.clients();
        while (rows.size() < lanes.size()) {
            Row row = Ui.growing(new Row(LEAST_LANE, MOST_LANE));
            row.setAccessibleRole(AccessibleRole.IMAGE_VIEW);
            rows.add(row);
        }
        rows.subList(lanes.size(), rows.size()).clear();
        Ui.reconcile(stack, rows);
        undrawn.add(() -> showOffered(lanes.get(0)));
        for (int i = 0; i < lanes.size(); i++) {
            int index = i;
            undrawn.add(() -> showLane(rows.get(index), lanes.get(index), index == 0, picture.nowNanos()));
        }
    }

    private void showOffered(LiveLane lane) {
        Trace trace = lane.trace();
        offered.show(
                offered.plot,
                (pen, box) -> OfferedPlot.drawBars(pen, box, trace),
                trace.view(),
                lane.summary().offered());
        axis.show(axis.plot, new TimeAxis(trace.view()), trace.view());
        String bars = "bars of " + Durations.label(trace.binNanos());
        offered.show(
                offered.head,
                (pen, box) -> {
                    pen.text("Arriving", box.x() + 12, box.y() + 19, pen.heading(), Pen.Align.LEFT);
                    pen.text(bars, box.x() + 12, box.y() + 33, pen.small(), Pen.Align.LEFT);
                },
                bars);
    }

    private void showLane(Row row, LiveLane lane, boolean serving, long nowNanos) {
        Summary summary = lane.summary();
        String role = serving ? "SERVING" : "SHADOW";
        LaneTotals totals = new LaneTotals(lane, Optional.empty());
        row.show(row.plot, new LanePlot(lane), nowNanos, lane.trace().view(), summary, lane.whose());
        row.show(row.side, totals, summary);
        row.show(
                row.head,
                (pen, box) -> {
                    Pen.Type type = new Pen.Type(
                            9,
                            true,
                            serving ? pen.palette().playhead() : pen.palette().muted());
                    pen.text(
                            pen.heading().fit(summary.name(), box.width() - 12),
                            box.x() + 12,
                            box.y() + 19,
                            pen.heading(),
                            Pen.Align.LEFT);
                    pen.text(role, box.x() + 12, box.y() + 31, type, Pen.Align.LEFT);
                    new LaneHead(lane, lane.mechanism())
                            .picture()
                            .draw(pen, box.inset(LaneHead.TITLE_HEIGHT + 9, 0, 0, 0));
                },
                summary.name(),
                role,
                lane.mechanism());
        row.setAccessibleText(summary.name() + ", " + role.toLowerCase(Locale.ROOT) + ": " + totals.describe());
    }
}
