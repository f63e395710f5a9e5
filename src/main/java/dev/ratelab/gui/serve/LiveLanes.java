package dev.ratelab.gui.serve;

import dev.ratelab.analysis.Trace;
import dev.ratelab.analysis.Viewport;
import dev.ratelab.chart.OfferedPlot;
import dev.ratelab.chart.TimeAxis;
import dev.ratelab.gui.App;
import dev.ratelab.gui.Look;
import dev.ratelab.gui.lanes.TimeStack;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.policy.Policy;
import dev.ratelab.serve.LiveLane;
import dev.ratelab.serve.Monitor;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import javafx.animation.AnimationTimer;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.beans.property.ReadOnlyObjectWrapper;
import org.jspecify.annotations.Nullable;

/**
 * The lanes of a live run, sliding past as time does unless the user holds them on one stretch. Pictures are made off
 * the application thread, and each frame draws only part of one, so a frame costs the same at any rate of requests.
 */
final class LiveLanes extends TimeStack<LiveTrack> {
    private static final long PICTURE_EVERY_NANOS = Durations.SECOND / 8;

    /** A click on the lane of one of these policies, with the outcome that was drawn if it hit a mark. */
    record Click(List<Policy> policies, int lane, long nanos, Optional<Outcome> outcome) {}

    private final Look look;
    private final Consumer<Click> clicked;
    private final Deque<Runnable> undrawn = new ArrayDeque<>();
    private final Executor painter = App.threads().background();
    private final ReadOnlyObjectWrapper<Optional<Viewport>> held = new ReadOnlyObjectWrapper<>(Optional.empty());
    private final AnimationTimer frames = new AnimationTimer() {
        @Override
        public void handle(long pulseNanos) {
            frame(pulseNanos);
        }
    };
    private Optional<Monitor> monitor = Optional.empty();
    private Optional<Monitor.Picture> picture = Optional.empty();
    private @Nullable CompletableFuture<Monitor.Picture> coming;
    private long spanNanos;
    private long askedNanos;
    private boolean moving;
    private boolean outdated;

    LiveLanes(Look look, long spanNanos, Consumer<Click> clicked) {
        super(look);
        this.look = look;
        this.spanNanos = spanNanos;
        this.clicked = clicked;
        offered.plot.widthProperty().subscribe(this::refresh);
        held.subscribe(this::refresh);
    }

    void watch(Optional<Monitor> next) {
        monitor = next;
        picture = Optional.empty();
        coming = null;
        undrawn.clear();
        showAll();
        refresh();
    }

    /** While they are not moving, the lanes are drawn once after each change and then cost nothing. */
    void setMoving(boolean now) {
        moving = now;
        refresh();
    }

    void refresh() {
        outdated = true;
        frames.start();
    }

    void showLast(long nanos) {
        spanNanos = nanos;
        showAll();
        refresh();
    }

    /** The stretch that the user holds the lanes on. */
    ReadOnlyObjectProperty<Optional<Viewport>> heldProperty() {
        return held.getReadOnlyProperty();
    }

    /** The clients that have lately been rejected most. */
    List<String> clients() {
        return picture.map(Monitor.Picture::clients).orElse(List.of());
    }

    /** Rings the request of this instant in every lane. */
    void select(Optional<Long> nanos) {
        lanes.forEach(lane -> lane.select(nanos.map(at -> mark -> mark.nanos() == at)));
    }

    @Override
    protected Viewport drawn() {
        return picture.map(now -> now.lanes().get(0).trace().view()).orElseGet(() -> new Viewport(0, spanNanos, 1));
    }

    @Override
    protected Viewport wanted() {
        return held.get().orElseGet(this::drawn);
    }

    @Override
    protected void show(long fromNanos, long lengthNanos) {
        long nowNanos = picture.map(Monitor.Picture::nowNanos).orElse(0L);
        long from = Math.max(Math.max(0, nowNanos - Monitor.LONGEST_SPAN_NANOS), Math.min(fromNanos, nowNanos));
        held.set(Optional.of(new Viewport(from, from + Math.min(lengthNanos, Monitor.LONGEST_SPAN_NANOS), 1)));
    }

    @Override
    protected void showAll() {
        held.set(Optional.empty());
    }

    @Override
    protected void laneClicked(int lane, Optional<Trace.Mark> mark, long nanos) {
        timeClicked(nanos);
        picture.ifPresent(now -> clicked.accept(new Click(
                now.lanes().stream().map(each -> each.summary().policy()).toList(),
                lane,
                mark.map(Trace.Mark::nanos).orElse(nanos),
                mark.map(Trace.Mark::outcome))));
    }

    @Override
    protected void timeClicked(long nanos) {
        held.set(Optional.of(wanted()));
    }

    private void frame(long pulseNanos) {
        if (undrawn.isEmpty() && coming != null && coming.isDone()) {
            Monitor.Picture next = coming.join();
            coming = null;
            queue(next);
        }
        // Two rows a frame where there are many, so that the last is not long behind the first.
        for (int left = 1 + lanes.size() / 8; left > 0 && !undrawn.isEmpty(); left--) {
            undrawn.remove().run();
        }
        boolean wanted = (moving || outdated) && monitor.isPresent();
        if (!wanted && coming == null && undrawn.isEmpty()) {
            frames.stop();
        } else if (wanted && coming == null && undrawn.size() <= 1 && pulseNanos - askedNanos >= PICTURE_EVERY_NANOS) {
            askedNanos = pulseNanos;
            outdated = false;
            coming = ask(monitor.get(), held.get(), spanNanos, Math.max(1, columns()));
        }
    }

    private CompletableFuture<Monitor.Picture> ask(
            Monitor source, Optional<Viewport> part, long lastNanos, int columns) {
        return CompletableFuture.supplyAsync(
                () -> part.map(view -> source.picture(new Viewport(view.fromNanos(), view.toNanos(), columns)))
                        .orElseGet(() -> source.picture(lastNanos, columns)),
                painter);
    }

    private void queue(Monitor.Picture next) {
        // Until the first request the clock stands, and each picture is the last one over again.
        Function<Monitor.Picture, List<Object>> content = each -> List.of(
                each.nowNanos(),
                each.lanes().stream()
                        .map(lane -> List.of(lane.summary(), lane.trace().view(), lane.whose()))
                        .toList());
        if (picture.map(content).equals(Optional.of(content.apply(next)))) {
            return;
        }
        picture = Optional.of(next);
        keepLanes(next.lanes().size(), () -> new LiveTrack(look, lanes.isEmpty()));
        undrawn.add(() -> showOffered(next.lanes().get(0)));
        for (int i = 0; i < lanes.size(); i++) {
            int index = i;
            undrawn.add(() -> lanes.get(index).show(next.lanes().get(index)));
        }
    }

    private void showOffered(LiveLane lane) {
        Trace trace = lane.trace();
        String bars = "bars of " + Durations.label(trace.binNanos());
        offered.plot.show(
                (pen, box) -> OfferedPlot.drawBars(pen, box, trace),
                List.of(trace.view(), lane.summary().offered()));
        offered.head.show(OfferedPlot.heading("Arriving", List.of(bars)), bars);
        axis.plot.show(new TimeAxis(trace.view()), trace.view());
    }
}
