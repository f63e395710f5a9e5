package dev.ratelab.gui.serve;

import dev.ratelab.analysis.trace.Trace;
import dev.ratelab.chart.lane.DemandPlot;
import dev.ratelab.gui.App;
import dev.ratelab.gui.appearance.Appearance;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.lanes.LaneView;
import dev.ratelab.gui.lanes.LanesView;
import dev.ratelab.gui.lanes.SelectedAttempt;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.policy.Policy;
import dev.ratelab.serve.LiveLane;
import dev.ratelab.serve.Monitor;
import dev.ratelab.text.Message;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javafx.animation.AnimationTimer;

/** Draws a live run in a {@link LanesView}. Each frame draws only part of a picture, so frames stay short at any rate of requests. */
final class LiveLanes {
    /** A click on the lane of one of these policies. If it was on a mark, it has the outcome that was drawn. */
    record Click(List<Policy> policies, int lane, long nanos, Optional<Outcome> outcome) {}

    final LiveLanesViewModel model;
    final LanesView view;
    private final Consumer<Click> listener;
    private final Deque<Runnable> undrawnRows = new ArrayDeque<>();
    private final AnimationTimer frames = Ui.frames(this::frame);

    LiveLanes(Appearance look, long spanNanos, Consumer<Click> listener) {
        this.listener = listener;
        model = new LiveLanesViewModel(spanNanos, App.threads().background(), frames::start);
        view = new LanesView(look, model, this::clicked);
    }

    private void clicked(int lane, Optional<Trace.Mark> mark, long nanos) {
        List<Policy> policies = model.policies();
        if (!policies.isEmpty()) {
            model.timeClicked(nanos);
            long markNanos = mark.map(Trace.Mark::nanos).orElse(nanos);
            listener.accept(new Click(policies, lane, markNanos, mark.map(Trace.Mark::outcome)));
        }
    }

    void watch(Optional<Monitor> monitor) {
        undrawnRows.clear();
        model.watch(monitor);
    }

    /** Draws a ring around the request of the same instant in every lane. */
    void select(Optional<SelectedAttempt> selection) {
        long nanos = selection.map(at -> at.request().timeNanos()).orElse(-1L);
        view.rows.forEach(lane -> lane.select(mark -> mark.nanos() == nanos));
    }

    private void frame(long pulseNanos) {
        if (undrawnRows.isEmpty()) {
            model.takePicture().ifPresent(picture -> queueRows(picture.lanes()));
        }
        // With many lanes a frame draws several, so that the last is not far behind the first.
        for (int rows = 1 + view.rows.size() / 8; rows > 0 && !undrawnRows.isEmpty(); rows--) {
            undrawnRows.remove().run();
        }
        if (undrawnRows.size() <= 1) {
            model.askForPicture(pulseNanos);
        }
        if (model.idle() && undrawnRows.isEmpty()) {
            frames.stop();
        }
    }

    private void queueRows(List<LiveLane> lanes) {
        view.setLaneCount(lanes.size());
        Trace first = lanes.get(0).trace();
        Message bars = Message.of("chart.lanes.bars", Durations.label(first.binNanos()));
        undrawnRows.add(() ->
                view.showDemand(new DemandPlot.Heading(Message.of("gui.serve.live.arriving"), List.of(bars)), first));
        for (int i = 0; i < lanes.size(); i++) {
            LaneView row = view.rows.get(i);
            LiveLane lane = lanes.get(i);
            Message role = Message.of(i == 0 ? "gui.serve.live.serving" : "gui.serve.live.shadow");
            row.showRole(role, i == 0 ? "serving" : "shadow");
            undrawnRows.add(() -> {
                row.show(lane);
                row.showState(lane.mechanism(), Optional.empty(), false);
            });
        }
    }
}
