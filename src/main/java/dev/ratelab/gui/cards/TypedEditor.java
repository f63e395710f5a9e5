package dev.ratelab.gui.cards;

import dev.ratelab.gui.controls.Ui;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.field.Declared;
import dev.ratelab.model.field.Part;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.SettingsPath;
import dev.ratelab.model.field.Spec;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.layout.HBox;

/** A limiter or a pattern: the choice of its type, and that type's parameters. */
final class TypedEditor<D extends Declared> extends Editor {
    private final Edits edits;
    private final SettingsPath parent;
    private final Part.Typed<D> part;
    private final MenuButton chooser = Ui.growing(Ui.styled(new MenuButton(), "choice"));
    private final HBox row;
    private final Label caveat = Ui.paragraph(Message.NONE, "muted");
    private final Map<String, Form> forms = new HashMap<>();

    TypedEditor(Edits edits, SettingsPath parent, Part.Typed<D> part) {
        this.edits = edits;
        this.parent = parent;
        this.part = part;
        for (D type : part.types()) {
            chooser.getItems()
                    .add(Ui.item(
                            type.title(),
                            () -> edits.restructure(
                                    parent,
                                    own -> own.with(
                                            part, own.find(part).orElseThrow().as(type)))));
        }
        chooser.setAccessibleText(part.label());
        row = Ui.row(Ui.label(Message.verbatim(part.label()), "field-name"), chooser);
        getStyleClass().add("form");
    }

    @Override
    void show(Settings settings, boolean expanded) {
        Spec<D> spec = settings.find(part).orElseThrow();
        chooser.setText(spec.type().title().text());
        Form form = forms.computeIfAbsent(
                spec.type().type(),
                unused -> new Form(edits, parent.typed(part), spec.type().params()));
        form.show(spec.settings(), expanded);
        List<Node> nodes = new ArrayList<>(expanded ? List.of(row, form) : List.of(form));
        if (spec.type() instanceof Algorithm algorithm) {
            caveat.setText((expanded ? algorithm.caveat() : algorithm.shortCaveat()).text());
            if (!caveat.getText().isEmpty()) {
                nodes.add(caveat);
            }
        }
        Ui.reconcile(this, nodes);
    }
}
