package dev.ratelab.gui;

import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.Worker;
import dev.ratelab.model.Durations;
import java.util.Optional;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;

/** The notice on show, and the progress of work that takes long enough for the user to wonder about it. */
final class StatusViewModel {
    private static final long WORTH_SHOWING_NANOS = 400 * Durations.MILLISECOND;

    final ObjectProperty<Optional<Session.Notice>> notice;
    final BooleanProperty busy = new SimpleBooleanProperty();
    private final Session session;

    StatusViewModel(Session session) {
        this.session = session;
        notice = session.notice;
        session.workers.subscribe(() -> busy.set(!session.idle()));
        busy.set(!session.idle());
    }

    Optional<Worker> slowWorker() {
        return session.workers.stream()
                .filter(worker -> worker.runningNanos() > WORTH_SHOWING_NANOS)
                .findFirst();
    }
}
