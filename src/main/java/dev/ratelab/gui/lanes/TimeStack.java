package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.Trace;
import dev.ratelab.analysis.Viewport;
import dev.ratelab.chart.LanePlot;
import dev.ratelab.chart.LanesFigure;
import dev.ratelab.chart.OfferedPlot;
import dev.ratelab.chart.Pen;
import dev.ratelab.gui.Look;
import dev.ratelab.gui.Ui;
import dev.ratelab.model.Durations;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.input.ScrollEvent;
import javafx.scene.layout.VBox;

/** The offered traffic, a lane per policy and the axis, on one stretch of time with one cursor and one set of gestures. */
public abstract class TimeStack<L extends PolicyTrack> extends VBox {
    private static final long LEAST_SPAN_NANOS = 1000;

    /** A press that moves less than this many pixels is a click. */
    private static final double CLICK_SLOP = 6;

    protected final Track offered;
    protected final Track axis;
    protected final List<L> lanes = new ArrayList<>();

    private final Look look;
    private final Label cursorTime = Ui.label("", "cursor-time");
    private final VBox stack = Ui.styled(new VBox(), "lanes");
    private final ScrollPane scroll = Ui.growing(Ui.scrolling(stack));
    private double pressedX;

    protected TimeStack(Look look) {
        this.look = look;
        offered = new Track(look);
        axis = Ui.styled(new Track(look), "axis");
        axis.addOverlay(cursorTime);
        cursorTime.setVisible(false);
        offered.side.show(OfferedPlot.legend());
        axis.head.show((pen, box) -> pen.text("Click to explain, drag to zoom", 2, 16, pen.small(), Pen.Align.LEFT));
        scroll.setFitToHeight(true);
        scroll.setPrefHeight(0);
        getChildren().addAll(offered, scroll, axis);
        getStyleClass().add("timeline");
        List.of(offered, axis).forEach(this::addGestures);
        look.changes().subscribe(unused -> fitHeights());
    }

    /** The stretch that the plots now show. */
    protected abstract Viewport drawn();

    /** The stretch that was last asked for, which may not be drawn yet. */
    protected abstract Viewport wanted();

    protected abstract void show(long fromNanos, long lengthNanos);

    protected abstract void showAll();

    /** A click in a lane, on a mark or between them. */
    protected abstract void laneClicked(int lane, Optional<Trace.Mark> mark, long nanos);

    /** A click above or below the lanes. */
    protected abstract void timeClicked(long nanos);

    /** What the cursor says at a time. */
    protected String describe(long nanos) {
        return Durations.clock(nanos, drawn().roundStepNanos(1));
    }

    /** How many columns the plots have to draw in. */
    protected final int columns() {
        return (int) LanePlot.timeBox(offered.plot.box()).width();
    }

    /** Adds or drops lanes at the end until there are this many. */
    protected final void keepLanes(int count, Supplier<L> maker) {
        while (lanes.size() < count) {
            L lane = Ui.growing(maker.get());
            addGestures(lane);
            lane.maxHeightProperty().subscribe(this::keepAxisClose);
            lanes.add(lane);
        }
        lanes.subList(count, lanes.size()).clear();
        Ui.reconcile(stack, lanes);
        keepAxisClose();
    }

    protected final void scrollTo(int lane) {
        if (lane < lanes.size()) {
            Ui.scrollTo(scroll, lanes.get(lane));
        }
    }

    protected final Stream<Track> tracks() {
        return Stream.concat(Stream.of(offered, axis), lanes.stream());
    }

    /** The rows above and below the lanes leave the same room for a scroll bar, so that time lines up. */
    @Override
    protected void layoutChildren() {
        super.layoutChildren();
        scroll.layout();
        List.of(offered, axis).forEach(track -> track.resize(stack.getWidth(), track.getHeight()));
    }

    private void fitHeights() {
        Map.of(offered, LanesFigure.OFFERED_HEIGHT, axis, LanesFigure.AXIS_HEIGHT)
                .forEach((track, height) -> {
                    track.setMinHeight(Math.ceil(height * look.scale()));
                    track.setPrefHeight(track.getMinHeight());
                });
        lanes.forEach(PolicyTrack::fitHeight);
    }

    /** With few lanes the axis stays just under them. */
    private void keepAxisClose() {
        scroll.setMaxHeight(lanes.stream()
                .mapToDouble(lane -> lane.getMaxHeight() + stack.getSpacing())
                .sum());
    }

    private void addGestures(Track track) {
        DoubleUnaryOperator fraction = x -> Math.max(0, Math.min(1, track.fraction(track.plot.getLayoutX() + x)));
        track.plot.setOnMouseMoved(event -> showCursor(fraction.applyAsDouble(event.getX())));
        track.plot.setOnMouseExited(event -> showCursor(-1));
        track.plot.setOnMousePressed(event -> {
            pressedX = event.getX();
            // Takes the focus from any field, so that Space plays.
            requestFocus();
            event.consume();
        });
        track.plot.setOnMouseDragged(event -> {
            showCursor(fraction.applyAsDouble(event.getX()));
            tracks().forEach(each -> each.setRange(
                    fraction.applyAsDouble(Math.min(pressedX, event.getX())),
                    fraction.applyAsDouble(Math.max(pressedX, event.getX()))));
        });
        track.plot.setOnMouseReleased(event -> {
            tracks().forEach(each -> each.setRange(0, 0));
            long from = drawn().nanosAt(fraction.applyAsDouble(Math.min(pressedX, event.getX())));
            if (Math.abs(event.getX() - pressedX) > CLICK_SLOP) {
                long to = drawn().nanosAt(fraction.applyAsDouble(Math.max(pressedX, event.getX())));
                show(from, Math.max(LEAST_SPAN_NANOS, to - from));
            } else if (event.getClickCount() == 2) {
                showAll();
            } else if (track instanceof PolicyTrack lane) {
                laneClicked(lanes.indexOf(lane), lane.markAt(event.getX(), event.getY()), from);
            } else {
                timeClicked(from);
            }
        });
        track.plot.setOnScroll(event -> scrolled(event, drawn().nanosAt(fraction.applyAsDouble(event.getX()))));
    }

    /** The wheel zooms, unless there are lanes to scroll to; then it takes the shortcut key. Sideways, it pans. */
    private void scrolled(ScrollEvent event, long nanos) {
        Viewport view = wanted();
        if (Math.abs(event.getDeltaX()) > Math.abs(event.getDeltaY())) {
            show(view.fromNanos() - (long) (view.lengthNanos() * event.getDeltaX() / 400), view.lengthNanos());
            event.consume();
        } else if (event.isShortcutDown()
                || stack.getHeight() <= scroll.getViewportBounds().getHeight() + 1) {
            long lengthNanos =
                    Math.max(LEAST_SPAN_NANOS, (long) (view.lengthNanos() * Math.pow(2, -event.getDeltaY() / 120)));
            show(nanos - (long) (view.fraction(nanos) * lengthNanos), lengthNanos);
            event.consume();
        }
    }

    private void showCursor(double fraction) {
        tracks().forEach(track -> track.setCursor(fraction));
        cursorTime.setVisible(fraction >= 0);
        if (fraction >= 0) {
            cursorTime.setText(describe(drawn().nanosAt(fraction)));
            cursorTime.autosize();
            cursorTime.relocate(
                    Math.rint(Math.min(
                            axis.x(fraction) - cursorTime.getWidth() / 2, axis.getWidth() - cursorTime.getWidth())),
                    2);
        }
    }
}
