package dev.ratelab.gui.cards;

import dev.ratelab.gui.Playback;
import dev.ratelab.gui.Session;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Settings;
import dev.ratelab.model.SettingsPath;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Applies the forms' edits to the document. If the next run fails, its problem is shown at the field that was edited last. */
final class Edits {
    private final Session session;
    private @Nullable ParamEditor<?> last;
    private @Nullable ParamEditor<?> blamed;

    Edits(Session session) {
        this.session = session;
        session.lab().problemProperty().addListener((unused, before, problem) -> {
            if (blamed != null) {
                blamed.setProblem(Optional.empty());
            }
            blamed = problem.isPresent() ? last : null;
            if (blamed != null) {
                blamed.setProblem(problem);
            }
        });
        session.document().generationProperty().addListener((unused, before, now) -> last = null);
    }

    /** Throws if the edit is impossible. */
    void change(ParamEditor<?> by, SettingsPath path, UnaryOperator<Settings> edit, boolean dragging) {
        last = by;
        if (dragging) {
            session.document().drag(scenario -> scenario.change(path, edit));
        } else {
            session.document().edit(path, edit);
        }
    }

    /** Adds, removes or replaces a part. If that is impossible, a notice says why. */
    void restructure(SettingsPath path, UnaryOperator<Settings> edit) {
        session.attempt(() -> edit(path, edit));
    }

    /** Throws if the edit is impossible. */
    void edit(SettingsPath path, UnaryOperator<Settings> edit) {
        last = null;
        session.document().edit(path, edit);
    }

    /** The playhead's time, or the middle of the run if the playhead is at either end. It is rounded to be easy to read. */
    long instantForNewChange() {
        Playback playback = session.playback();
        long endNanos = playback.endNanosProperty().get();
        long nanos = playback.nanos() == 0 || playback.atEnd() ? endNanos / 2 : playback.nanos();
        long stepNanos = endNanos >= 10 * Durations.SECOND ? Durations.SECOND : Durations.MILLISECOND;
        return Math.max(1, nanos / stepNanos) * stepNanos;
    }

    void release() {
        session.document().release();
    }

    void undo(boolean redo) {
        if (redo) {
            session.document().redo();
        } else {
            session.document().undo();
        }
    }
}
