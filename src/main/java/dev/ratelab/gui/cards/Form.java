package dev.ratelab.gui.cards;

import dev.ratelab.gui.controls.Ui;
import dev.ratelab.model.field.Field;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Part;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.SettingsPath;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Source;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javafx.scene.Node;

/** The editors of an object's declared fields. Each is made when it is first shown. */
final class Form extends Editor {
    /** A card shows these only when it is expanded, even if they are set. */
    private static final List<Field<?>> DETAILS =
            List.of(Source.CLIENT, Scenario.NAME, Scenario.DESCRIPTION, Rule.NAME);

    private final List<Field<?>> fields;
    private final Map<String, Editor> editors = new HashMap<>();

    Form(Edits edits, SettingsPath path, List<? extends Field<?>> fields) {
        super(edits, path, "form");
        this.fields = new ArrayList<>(fields);
        this.fields.sort(Comparator.comparingInt(Form::rank));
    }

    /** The limiter or pattern comes first, because its sliders are used most. Optional parts follow, and then changes. */
    private static int rank(Field<?> field) {
        boolean main = field instanceof Part.Typed<?> || field.required();
        return field instanceof Param<?> ? 1 : field instanceof Part.Changes ? 3 : main ? 0 : 2;
    }

    @Override
    void show(Settings settings, boolean expanded) {
        List<Node> nodes = new ArrayList<>();
        for (Field<?> field : fields) {
            Editor made = editors.get(field.name());
            // A field that is dragged back to its default must not vanish from under the pointer.
            boolean inUse = made != null && field instanceof Param<?> && made.isFocusWithin();
            // The duration is shown even when it is not set, because a run can fail without it.
            boolean wanted = expanded || field.required() || field.equals(Scenario.DURATION);
            boolean shown = settings.has(field)
                    ? wanted || !DETAILS.contains(field)
                    : wanted && Source.accepts(settings, field);
            if (inUse || shown) {
                Editor editor = editors.computeIfAbsent(field.name(), unused -> editor(field));
                editor.show(settings, expanded);
                nodes.add(editor);
            }
        }
        Ui.reconcile(this, nodes);
    }

    private Editor editor(Field<?> field) {
        if (field instanceof Param<?> param) {
            return new ParamEditor<>(edits, path, param);
        } else if (field instanceof Part.Group group) {
            return new PartEditor(edits, path, group, group.section());
        } else if (field instanceof Part.Many many) {
            return new PartEditor(edits, path, many, many.section());
        } else if (field instanceof Part.Changes changes) {
            return new ChangesEditor(edits, path, changes);
        }
        return new TypedEditor<>(edits, path, (Part.Typed<?>) field);
    }
}
