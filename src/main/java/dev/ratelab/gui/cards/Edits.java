package dev.ratelab.gui.cards;

import dev.ratelab.gui.Session;
import dev.ratelab.model.Settings;
import dev.ratelab.model.SettingsPath;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Carries the forms' edits to the document, and brings a run's complaint back to the field that caused it. */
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
    void change(ParamEditor<?> by, SettingsPath spot, UnaryOperator<Settings> edit, boolean dragging) {
        last = by;
        if (dragging) {
            session.document().drag(scenario -> scenario.change(spot, edit));
        } else {
            session.document().edit(spot, edit);
        }
    }

    /** Adds, removes or replaces a part, and says so if that is impossible. */
    void restructure(SettingsPath spot, UnaryOperator<Settings> edit) {
        last = null;
        session.attempt(() -> session.document().edit(spot, edit));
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
