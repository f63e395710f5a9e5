package dev.ratelab.gui.cards;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Change;
import dev.ratelab.model.field.Part;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.SettingsPath;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Edits the changes of one rule, one source or the backend. At most one of them is open for editing. */
final class ChangesViewModel {
    static final int NONE_OPEN = -1;

    private final Edits edits;
    private final SettingsPath owner;
    private final Part.Changes part;
    int openIndex = NONE_OPEN;

    ChangesViewModel(Edits edits, SettingsPath owner, Part.Changes part) {
        this.edits = edits;
        this.owner = owner;
        this.part = part;
    }

    static Message summary(Change change) {
        String instant = Durations.format(change.atNanos());
        return change.edits().isEmpty()
                ? Message.of("gui.cards.forms.emptyChange", instant)
                : Message.of("gui.cards.forms.change", instant, change.describe());
    }

    void toggle(int index) {
        openIndex = index == openIndex ? NONE_OPEN : index;
    }

    /** Adds a change in which nothing differs yet, and opens it. */
    void add() {
        Change added = new Change(edits.instantForNewChange(), List.of());
        edits.restructure(owner, own -> withOpenChange(own, part.of(own), added));
    }

    void remove(int index) {
        openIndex = NONE_OPEN;
        edits.restructure(owner, own -> part.with(own, allBut(own, index)));
    }

    /** Moves the open change to another instant. Throws if the text is no instant, or the change is impossible there. */
    void moveTo(String instant) {
        long atNanos = Settings.NONE.withText(Change.AT, instant).get(Change.AT);
        int index = openIndex;
        try {
            Settings own = owner.in(edits.document.scenario().settings());
            Change moved = new Change(atNanos, part.of(own).get(index).edits());
            edits.edit(owner, same -> withOpenChange(own, allBut(own, index), moved));
        } catch (InputException e) {
            openIndex = index;
            throw e;
        }
    }

    /** Changes are kept in order of time, so the new one comes after all that are not later than it. */
    private Settings withOpenChange(Settings own, List<Change> others, Change change) {
        openIndex = (int) others.stream()
                .filter(other -> other.atNanos() <= change.atNanos())
                .count();
        return part.with(own, Stream.concat(others.stream(), Stream.of(change)).toList());
    }

    private List<Change> allBut(Settings own, int index) {
        List<Change> changes = new ArrayList<>(part.of(own));
        changes.remove(index);
        return changes;
    }

    /** The settings that hold once the open change has been made. */
    Settings settingsAfterOpenChange(Settings own) {
        return part.timeline(own).get(openIndex + 1).settings();
    }

    /** Lets an ordinary form edit those settings. Only what differs from the settings before the change is stored. */
    SettingsPath openChangePath() {
        return new SettingsPath(
                root -> settingsAfterOpenChange(owner.in(root)),
                (root, wanted) -> owner.change(root, own -> withOpenChangeTo(own, wanted)));
    }

    private Settings withOpenChangeTo(Settings own, Settings wanted) {
        List<Change> changes = new ArrayList<>(part.of(own));
        Settings before = part.timeline(own).get(openIndex).settings();
        changes.set(openIndex, Change.between(changes.get(openIndex).atNanos(), before, wanted, part.fields()));
        return part.with(own, changes);
    }
}
