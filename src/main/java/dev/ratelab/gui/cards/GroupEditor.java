package dev.ratelab.gui.cards;

import dev.ratelab.gui.Ui;
import dev.ratelab.model.Part;
import dev.ratelab.model.Settings;
import dev.ratelab.model.SettingsPath;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.layout.VBox;

/** An optional object, such as a retry or a cluster: a link that adds it, or its form. */
final class GroupEditor extends VBox implements Editor {
    private final Part.Group part;
    private final Button add;
    private final Subform subform;

    GroupEditor(Edits edits, SettingsPath parent, Part.Group part) {
        this.part = part;
        add = Ui.named(
                Ui.button(
                        Message.of("gui.cards.forms.addPart", part.label()),
                        () -> edits.restructure(
                                parent, own -> own.with(part, part.section().starter())),
                        "link"),
                part.help());
        subform = new Subform(
                new Form(edits, parent.group(part), part.section().fields()),
                part.section(),
                () -> edits.restructure(parent, own -> own.without(part)));
    }

    @Override
    public Node node() {
        return this;
    }

    @Override
    public void show(Settings settings, boolean expanded) {
        settings.find(part).ifPresent(own -> subform.show(Optional.of(part.label()), own, expanded));
        Ui.reconcile(this, List.of(settings.has(part) ? subform : add));
    }
}
