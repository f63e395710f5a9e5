package dev.ratelab.gui.cards;

import dev.ratelab.gui.Ui;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.model.Part;
import dev.ratelab.model.Settings;
import dev.ratelab.model.SettingsPath;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.layout.VBox;

/** A list of objects, such as a policy's rules. */
final class ManyEditor extends VBox implements Editor {
    private final Edits edits;
    private final SettingsPath parent;
    private final Part.Many part;
    private final List<Subform> subforms = new ArrayList<>();
    private final Button add;

    ManyEditor(Edits edits, SettingsPath parent, Part.Many part) {
        this.edits = edits;
        this.parent = parent;
        this.part = part;
        add = Ui.named(
                Ui.button(
                        Message.of(
                                "gui.cards.forms.addPart",
                                Ui.sentence(part.section().title().text())),
                        () -> change(items -> items.add(starter())),
                        "link"),
                part.help());
        getStyleClass().add("form");
    }

    private Settings starter() {
        if (part.equals(Policy.RULES)) {
            return Rule.of(Spec.starter(new FixedWindow())).settings();
        }
        return part.equals(Policy.ALERTS)
                ? dev.ratelab.policy.Alert.starter().settings()
                : part.section().starter();
    }

    private void change(Consumer<List<Settings>> edit) {
        edits.restructure(parent, own -> SettingsPath.withItems(own, part, edit));
    }

    @Override
    public Node node() {
        return this;
    }

    @Override
    public void show(Settings settings, boolean expanded) {
        List<Settings> items = settings.all(part);
        boolean sole = part.required() && items.size() == 1;
        for (int i = 0; i < items.size(); i++) {
            int index = i;
            if (i == subforms.size()) {
                subforms.add(new Subform(
                        new Form(edits, parent.item(part, i), part.section().fields()),
                        part.section(),
                        () -> change(list -> list.remove(index))));
            }
            String title = part.equals(Policy.RULES)
                    ? new Rule(items.get(i)).title(i)
                    : Ui.sentence(part.section().title().text());
            subforms.get(i).show(sole ? Optional.empty() : Optional.of(title), items.get(i), expanded);
        }
        subforms.subList(items.size(), subforms.size()).clear();
        Ui.reconcile(
                this,
                Stream.<Node>concat(subforms.stream(), Stream.of(add).filter(unused -> expanded))
                        .toList());
    }
}
