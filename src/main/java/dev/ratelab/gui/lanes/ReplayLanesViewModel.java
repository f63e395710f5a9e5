package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.Viewport;
import dev.ratelab.analysis.replay.Checkpoints;
import dev.ratelab.analysis.trace.Lane;
import dev.ratelab.analysis.trace.PlayheadState;
import dev.ratelab.chart.Figure;
import dev.ratelab.chart.lane.LanesFigure;
import dev.ratelab.gui.session.FinishedRun;
import dev.ratelab.gui.session.Playback;
import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.Worker;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.text.Message;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.beans.property.SimpleObjectProperty;

/** Traces the lanes of a finished run for the stretch of time on screen, and finds their state at the playhead. */
public final class ReplayLanesViewModel implements LanesViewModel {

    /** For a run of up to this many attempts, the state is found together with the lanes. That saves a frame. */
    private static final long QUICK_WORK = 100_000;

    /** Each lane's state at the playhead. */
    public record Stills(TracedRun of, List<PlayheadState.Still> stills, boolean atEnd, boolean playing) {}

    /** Stops the playhead just after one attempt of a lane, among several at the same instant. */
    public record Pin(int lane, int ordinal, long nanos) {}

    private final Session session;
    private final Playback playback;
    private final Worker tracer;
    private final Worker follower;
    private final ReadOnlyObjectWrapper<Optional<TracedRun>> shown = new ReadOnlyObjectWrapper<>(Optional.empty());
    private final ReadOnlyObjectWrapper<Optional<Stills>> stills = new ReadOnlyObjectWrapper<>(Optional.empty());
    private final ObjectProperty<Optional<Pin>> pin = new SimpleObjectProperty<>(Optional.empty());
    private final Map<String, Integer> chosenRules = new HashMap<>();

    /** Touched only by the follower's work, which runs one piece at a time. */
    private final Map<Checkpoints, PlayheadState> cursors = new HashMap<>();

    private Optional<Viewport> zoom = Optional.empty();
    private int columns = 800;

    private boolean active = true;

    public ReplayLanesViewModel(Session session) {
        this.session = session;
        playback = session.playback();
        tracer = session.worker(Message.of("gui.lanes.lanes.drawing"));
        follower = session.worker(Message.of("gui.lanes.lanes.movingPlayhead"));
        runChanged(Optional.empty(), session.runner().run());
        session.runner().runProperty().subscribe(this::runChanged);
        session.runner().problemProperty().subscribe(() -> {
            // A scenario that cannot run must not keep the clock of the one before it.
            if (session.runner().run().isEmpty()) {
                playback.reset();
            }
        });
        session.clientProperty().addListener((unused, before, now) -> retrace());
        playback.nanosProperty().addListener((unused, before, now) -> playheadMoved(before.longValue()));
        pin.addListener((unused, before, now) -> follow());
        playback.playingProperty().addListener((unused, before, now) -> follow());
    }

    public ReadOnlyObjectProperty<Optional<TracedRun>> shownProperty() {
        return shown.getReadOnlyProperty();
    }

    public ReadOnlyObjectProperty<Optional<Stills>> stillsProperty() {
        return stills.getReadOnlyProperty();
    }

    public ObjectProperty<Optional<Pin>> pinProperty() {
        return pin;
    }

    /** While another view is in front, playback stops and nothing is traced. */
    void setActive(boolean now) {
        active = now;
        if (!active) {
            playback.pause();
        }
        retrace();
    }

    @Override
    public void setColumns(int now) {
        if (now != columns && now > 0) {
            columns = now;
            retrace();
        }
    }

    void chooseRule(String policy, int rule) {
        chosenRules.put(policy, rule);
        retrace();
    }

    private void runChanged(Optional<FinishedRun> before, Optional<FinishedRun> run) {
        run.ifPresent(now -> {
            playback.setEndNanos(
                    Viewport.whole(now.traffic(), now.recordings(), 1).toNanos());
            if (before.isEmpty()) {
                zoom = Optional.empty();
                chosenRules.clear();
                playback.fitSpeed();
                playback.seek(0);
                if (!session.concealedProperty().get()) {
                    playback.playFromJustBefore(now.traffic().firstNanos());
                }
            }
        });
        retrace();
    }

    @Override
    public Viewport drawn() {
        return shown.get().map(TracedRun::view).orElseGet(this::view);
    }

    @Override
    public void timeClicked(long nanos) {
        if (!session.concealedProperty().get()) {
            playback.seek(nanos);
        }
    }

    @Override
    public String timeLabel(long nanos) {
        return LanesViewModel.super.timeLabel(nanos)
                + session.runner()
                        .run()
                        .flatMap(run -> CalendarTime.of(run.traffic()))
                        .map(calendar -> " · " + calendar.label(nanos))
                        .orElse("");
    }

    @Override
    public Viewport view() {
        long endNanos = playback.endNanosProperty().get();
        return zoom.filter(part -> part.toNanos() <= endNanos)
                .map(part -> new Viewport(part.fromNanos(), part.toNanos(), columns))
                .orElseGet(() -> new Viewport(0, endNanos, columns));
    }

    @Override
    public void show(long fromNanos, long lengthNanos) {
        long endNanos = playback.endNanosProperty().get();
        long length = Math.min(endNanos, Math.max(LEAST_SPAN_NANOS, lengthNanos));
        long from = Math.max(0, Math.min(fromNanos, endNanos - length));
        zoom = length == endNanos ? Optional.empty() : Optional.of(new Viewport(from, from + length, columns));
        retrace();
    }

    @Override
    public void showAll() {
        show(0, Durations.NEVER);
    }

    public void zoomAtPlayhead(double factor) {
        long lengthNanos = (long) (view().lengthNanos() * factor);
        show(playback.nanos() - lengthNanos / 2, lengthNanos);
    }

    private void playheadMoved(long beforeNanos) {
        long nanos = playback.nanos();
        pin.set(pin.get().filter(held -> held.nanos() == nanos));
        Viewport view = view();
        // The view jumps to follow the playhead, unless the user was looking elsewhere or it would jump too often.
        boolean left = nanos < view.fromNanos() || nanos > view.toNanos();
        boolean wasInside = beforeNanos >= view.fromNanos() && beforeNanos <= view.toNanos();
        boolean readable = view.lengthNanos() / playback.speedProperty().get() > Durations.SECOND / 4.0;
        if (left && (!playback.playingProperty().get() || (wasInside && readable))) {
            show(nanos - view.lengthNanos() / 10, view.lengthNanos());
        }
        follow();
    }

    private void retrace() {
        Optional<FinishedRun> run = session.runner().run();
        if (run.isEmpty()) {
            tracer.stop();
            shown.set(Optional.empty());
        } else if (active) {
            Viewport view = view();
            TracedRun.Choice choice = choice();
            List<Lane> before = shown.get().map(TracedRun::lanes).orElse(List.of());
            Optional<PlayheadPosition> atOnce =
                    Optional.of(moment()).filter(unused -> run.get().requestsPerPass() <= QUICK_WORK);
            record Traced(TracedRun lanes, Optional<Stills> pictures) {}
            tracer.submit(
                    run.get().requestsPerPass(),
                    progress -> {
                        TracedRun lanes = new TracedRun(run.get(), view, choice, before, progress);
                        return new Traced(lanes, atOnce.map(moment -> moment.stills(lanes, new HashMap<>(), progress)));
                    },
                    next -> {
                        shown.set(Optional.of(next.lanes()));
                        next.pictures().ifPresent(pictures -> stills.set(Optional.of(pictures)));
                        follow();
                    },
                    session.runner()::fail);
        }
    }

    private TracedRun.Choice choice() {
        return new TracedRun.Choice(session.clientProperty().get(), Map.copyOf(chosenRules));
    }

    /** The lanes as they are zoomed and focused now. If the playhead is paused in view, the mechanisms are pictured there. */
    Function<Progress, Figure> figure() {
        Function<Progress, FinishedRun> current = session.runner().current();
        Optional<Viewport> part = zoom.map(unused -> view());
        TracedRun.Choice choice = choice();
        long nanos = playback.nanos();
        boolean resting = !playback.playingProperty().get() && nanos > view().fromNanos() && nanos < view().toNanos();
        // A narrower figure on the same slide has larger text.
        int width = (int) (LanesFigure.WIDTH / session.appearance().scale());
        return progress -> {
            FinishedRun run = current.apply(progress);
            Viewport span = part.orElseGet(() -> Viewport.whole(run.traffic(), run.recordings(), 1));
            Viewport view = new Viewport(span.fromNanos(), span.toNanos(), LanesFigure.columns(width));
            List<Lane> lanes = new TracedRun(run, view, choice, List.of(), progress).lanes();
            return new LanesFigure(lanes, resting ? OptionalLong.of(nanos) : OptionalLong.empty(), width, progress)
                    .titled(run.scenario().name());
        };
    }

    private PlayheadPosition moment() {
        return new PlayheadPosition(
                playback.nanos(),
                pin.get(),
                playback.atEnd(),
                playback.playingProperty().get());
    }

    private void follow() {
        if (active && shown.get().isPresent()) {
            TracedRun lanes = shown.get().get();
            PlayheadPosition moment = moment();
            // During playback a newer frame is always waiting, so work that could be cancelled would never finish.
            follower.submit(
                    0,
                    progress -> moment.stills(lanes, cursors, moment.playing() ? Progress.NONE : progress),
                    next -> stills.set(Optional.of(next)),
                    session::complain);
        }
    }
}
