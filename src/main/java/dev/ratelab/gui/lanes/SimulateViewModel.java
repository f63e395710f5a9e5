package dev.ratelab.gui.lanes;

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
        clientToFollow = Bindings.createObjectBinding(this::otherClient, inspector.selection, session.client);
        session.playback.playingProperty().subscribe(() -> lastFrameNanos = OptionalLong.empty());
    }

    private Optional<String> otherClient() {
        Optional<SelectedAttempt> selected = inspector.selection.get();
        Optional<String> name = selected.filter(at -> at.traffic().clients() > 1)
                .map(at -> at.request().clientName());
        return name.equals(session.client.get()) ? Optional.empty() : name;
    }

    /** Moves the playhead by the real time since the last frame. */
    void frame(long nowNanos) {
        long elapsedNanos = nowNanos - lastFrameNanos.orElse(nowNanos);
        lastFrameNanos = OptionalLong.of(nowNanos);
        session.playback.elapse(Math.min(LONGEST_FRAME_NANOS, elapsedNanos));
    }

    /** Sends a request or a burst at the playhead, from the client whose state is drawn. */
    void send(boolean burst) {
        long lastNanos = Math.max(0, session.playback.endNanos() - Durations.MILLISECOND);
        long nanos = Math.min(lastNanos, session.playback.nanos()) / Durations.MILLISECOND * Durations.MILLISECOND;
        timeline.shown.get().ifPresent(shown -> session.edit(now -> ManualRequests.add(now, shown, nanos, burst)));
    }

    /** Empty until there is a run. */
    Optional<GoToViewModel> goTo() {
        return session.run()
                .map(run -> new GoToViewModel(CalendarTime.of(run.traffic()), session.client.get(), inspector));
    }
}
