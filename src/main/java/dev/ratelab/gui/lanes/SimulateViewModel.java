package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.trace.Focus;
import dev.ratelab.analysis.trace.Lane;
import dev.ratelab.analysis.trace.Trace;
import dev.ratelab.gui.session.Session;
import dev.ratelab.model.Durations;
import java.util.Optional;
import java.util.OptionalLong;
import javafx.beans.binding.Bindings;
import javafx.beans.value.ObservableValue;

/** The parts of the main view, and the actions that need several of them. */
final class SimulateViewModel {
    /** After a longer pause between two frames, the playhead moves only this far, so that it does not jump. */
    private static final long LONGEST_FRAME_NANOS = 200 * Durations.MILLISECOND;

    final ReplayLanesViewModel timeline;
    final InspectorViewModel inspector;

    /** The client of the selected attempt, if it is one of several and the lanes do not follow it yet. */
    final ObservableValue<Optional<String>> clientToFollow;

    private final Session session;
    private OptionalLong lastFrameNanos = OptionalLong.empty();

    SimulateViewModel(Session session) {
        this.session = session;
        timeline = new ReplayLanesViewModel(session);
        inspector = new InspectorViewModel(session, timeline);
        clientToFollow = Bindings.createObjectBinding(
                this::findClientToFollow, inspector.selectionProperty(), session.clientProperty());
        session.playback().playingProperty().subscribe(() -> lastFrameNanos = OptionalLong.empty());
    }

    private Optional<String> findClientToFollow() {
        Optional<String> followed = session.clientProperty().get();
        return inspector
                .selectionProperty()
                .get()
                .filter(selection -> selection.traffic().clients() > 1)
                .map(selection -> selection.explanation().request().clientName())
                .filter(name -> !followed.equals(Optional.of(name)));
    }

    /** Moves the playhead by the real time since the last frame. */
    void frame(long nowNanos) {
        long elapsedNanos = nowNanos - lastFrameNanos.orElse(nowNanos);
        lastFrameNanos = OptionalLong.of(nowNanos);
        session.playback().elapse(Math.min(LONGEST_FRAME_NANOS, elapsedNanos));
    }

    void laneClicked(int lane, Optional<Trace.Mark> mark, long nanos) {
        mark.ifPresentOrElse(
                clicked -> inspector.select(lane, clicked.ordinal()), () -> inspector.selectNear(lane, nanos));
    }

    /** Sends a request or a burst at the playhead, from the client whose state is drawn. */
    void send(boolean burst) {
        long lastNanos = Math.max(0, session.playback().endNanosProperty().get() - Durations.MILLISECOND);
        long nanos = Math.min(lastNanos, session.playback().nanos()) / Durations.MILLISECOND * Durations.MILLISECOND;
        timeline.shownProperty().get().ifPresent(shown -> {
            Optional<Focus> focus = shown.lanes().stream()
                    .map(Lane::focus)
                    .filter(each -> each.probe().isPresent())
                    .findFirst();
            session.attempt(() -> session.document()
                    .edit(scenario -> ManualRequests.add(scenario, shown.run().traffic(), focus, nanos, burst)));
        });
    }

    /** Empty until there is a run. */
    Optional<GoToViewModel> goTo() {
        return session.runner()
                .run()
                .map(run -> new GoToViewModel(
                        CalendarTime.of(run.traffic()), session.clientProperty().get(), inspector));
    }
}
