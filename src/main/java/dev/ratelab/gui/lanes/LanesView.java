package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.Lane;
import dev.ratelab.analysis.Trace;
import dev.ratelab.analysis.Viewport;
import dev.ratelab.chart.LanePlot;
import dev.ratelab.chart.LanesFigure;
import dev.ratelab.chart.OfferedPlot;
import dev.ratelab.chart.TimeAxis;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.model.Durations;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.input.ScrollEvent;
import javafx.scene.layout.VBox;

/** The offered traffic and a lane per policy, on one time axis with one playhead, zoom and cursor. */
final class LanesView extends VBox {
    /** A press that moves less than this many pixels is a click. */
    private static final double CLICK_SLOP = 6;

    private final Session session;
    private final TimelineModel model;
    private final Inspector inspector;
    private final Track offered;
    private final Track axis;
    private final Label cursorTime = Ui.label("", "cursor-time");
    private final List<LaneTrack> lanes = new ArrayList<>();
    private final VBox stack = Ui.styled(new VBox(), "lanes");
    private final ScrollPane scroll = Ui.growing(Ui.scrolling(stack));
    private List<Object> drawnDemand = List.of();
    private double pressedX;

    LanesView(Session session, TimelineModel model, Inspector inspector) {
        this.session = session;
        this.model = model;
        this.inspector = inspector;
        offered = new Track(session.look());
        axis = Ui.styled(new Track(session.look()), "axis");
        axis.addOverlay(cursorTime);
        cursorTime.setVisible(false);
        offered.side.show(OfferedPlot.legend());
        scroll.setFitToHeight(true);
        getChildren().addAll(offered, scroll, axis);
        getStyleClass().add("timeline");
        List.of(offered, axis).forEach(this::addGestures);
        offered.plot
                .widthProperty()
                .subscribe(() -> model.setColumns(
                        (int) LanePlot.timeBox(offered.plot.box()).width()));
        session.look().changes().subscribe(unused -> fitHeights());
        model.shownProperty().subscribe(this::show);
        model.stillsProperty().subscribe(stills -> stills.ifPresent(this::show));
        session.playback().nanosProperty().addListener((unused, before, now) -> placePlayhead());
        inspector.selectionProperty().subscribe(unused -> markSelection());
        session.concealedProperty().subscribe(this::conceal);
    }

    /** The rows above and below the lanes leave the same room for a scroll bar, so that time lines up. */
    @Override
    protected void layoutChildren() {
        super.layoutChildren();
        scroll.layout();
        List.of(offered, axis).forEach(track -> track.resize(stack.getWidth(), track.getHeight()));
    }

    private Stream<Track> tracks() {
        return Stream.concat(Stream.of(offered, axis), lanes.stream());
    }

    private void fitHeights() {
        Map.of(offered, LanesFigure.OFFERED_HEIGHT, axis, LanesFigure.AXIS_HEIGHT)
                .forEach((track, height) -> {
                    track.setMinHeight(Math.ceil(height * session.look().scale()));
                    track.setPrefHeight(track.getMinHeight());
                });
        lanes.forEach(LaneTrack::fitHeight);
        keepAxisClose();
    }

    /** With few lanes the axis stays just under them. */
    private void keepAxisClose() {
        scroll.setMaxHeight(lanes.stream()
                .mapToDouble(lane -> lane.getMaxHeight() + stack.getSpacing())
                .sum());
        scroll.setPrefHeight(0);
    }

    private void conceal(boolean concealed) {
        for (LaneTrack lane : lanes) {
            lane.plot.setVisible(!concealed);
            lane.side.setVisible(!concealed);
            lane.head.setVisible(!concealed);
        }
    }

    private void show(Optional<TimelineModel.Shown> shown) {
        List<Lane> next = shown.map(TimelineModel.Shown::lanes).orElse(List.of());
        while (lanes.size() < next.size()) {
            LaneTrack lane = Ui.growing(new LaneTrack(session.look(), model));
            addGestures(lane);
            lanes.add(lane);
        }
        lanes.subList(next.size(), lanes.size()).clear();
        Ui.reconcile(stack, lanes);
        for (int i = 0; i < next.size(); i++) {
            lanes.get(i).setLane(next.get(i));
        }
        keepAxisClose();
        setVisible(!next.isEmpty());
        if (!next.isEmpty()) {
            showDemand(next.get(0));
        }
        conceal(session.concealedProperty().get());
        placePlayhead();
    }

    /** Most edits are to a policy, and leave these as they are. */
    private void showDemand(Lane first) {
        Viewport view = first.trace().view();
        Traffic traffic = first.recording().setup().traffic();
        List<Object> demand = List.of(
                view,
                traffic,
                first.trace().bins().stream().map(Trace.Bin::firstAttempts).toList(),
                first.summary().fate().requests());
        if (!demand.equals(drawnDemand)) {
            drawnDemand = demand;
            offered.head.show(new OfferedPlot(first).heading());
            offered.plot.show(new OfferedPlot(first));
            axis.plot.show(new TimeAxis(view));
        }
    }

    private void show(TimelineModel.Stills stills) {
        if (model.shownProperty().get().filter(stills.of()::equals).isPresent()) {
            for (int i = 0; i < lanes.size(); i++) {
                lanes.get(i).setStill(stills.stills().get(i), stills.atEnd(), stills.playing());
            }
        }
    }

    /** The stretch that the plots now show. */
    private Viewport drawn() {
        return model.shownProperty().get().map(TimelineModel.Shown::view).orElseGet(model::view);
    }

    private void placePlayhead() {
        double fraction = drawn().fraction(session.playback().nanos());
        tracks().forEach(track -> track.setPlayhead(fraction));
    }

    private void markSelection() {
        for (int i = 0; i < lanes.size(); i++) {
            int lane = i;
            lanes.get(i)
                    .select(inspector
                            .selectionProperty()
                            .get()
                            .map(selection -> selection.ordinalIn(lane))
                            .orElse(OptionalInt.empty()));
        }
    }

    private void addGestures(Track track) {
        DoubleUnaryOperator fraction = x -> Math.max(0, Math.min(1, track.fraction(track.plot.getLayoutX() + x)));
        track.plot.setOnMouseMoved(event -> showCursor(fraction.applyAsDouble(event.getX())));
        track.plot.setOnMouseExited(event -> showCursor(-1));
        track.plot.setOnMousePressed(event -> {
            pressedX = event.getX();
            // Takes the focus from any field, so that Space plays.
            getParent().requestFocus();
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
                model.show(from, drawn().nanosAt(fraction.applyAsDouble(Math.max(pressedX, event.getX()))) - from);
            } else if (event.getClickCount() == 2) {
                model.showAll();
            } else if (track instanceof LaneTrack lane) {
                int index = lanes.indexOf(lane);
                lane.markAt(track.plot.getLayoutX() + event.getX(), event.getY())
                        .ifPresentOrElse(
                                ordinal -> inspector.select(index, ordinal), () -> inspector.selectNear(index, from));
            } else if (!session.concealedProperty().get()) {
                session.playback().seek(from);
            }
        });
        track.plot.setOnScroll(event -> scrolled(event, drawn().nanosAt(fraction.applyAsDouble(event.getX()))));
    }

    /** The wheel zooms, unless there are lanes to scroll to; then it takes the shortcut key. Sideways, it pans. */
    private void scrolled(ScrollEvent event, long nanos) {
        Viewport view = model.view();
        if (Math.abs(event.getDeltaX()) > Math.abs(event.getDeltaY())) {
            model.show(view.fromNanos() - (long) (view.lengthNanos() * event.getDeltaX() / 400), view.lengthNanos());
            event.consume();
        } else if (event.isShortcutDown()
                || stack.getHeight() <= scroll.getViewportBounds().getHeight() + 1) {
            model.zoom(Math.pow(2, -event.getDeltaY() / 120), nanos);
            event.consume();
        }
    }

    private void showCursor(double fraction) {
        tracks().forEach(track -> track.setCursor(fraction));
        cursorTime.setVisible(fraction >= 0);
        if (fraction >= 0) {
            cursorTime.setText(Durations.clock(drawn().nanosAt(fraction), drawn().roundStepNanos(1)));
            cursorTime.autosize();
            cursorTime.relocate(Math.rint(axis.x(fraction) - cursorTime.getWidth() / 2), 2);
        }
    }
}
