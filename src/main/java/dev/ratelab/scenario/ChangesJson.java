package dev.ratelab.scenario;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Change;
import dev.ratelab.model.field.Declared;
import dev.ratelab.model.field.Field;
import dev.ratelab.model.field.Part;
import dev.ratelab.model.field.Settings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Reads and writes an object's {@code changes}. In a change, {@code null} puts a field back to its default. */
final class ChangesJson {
    private ChangesJson() {}

    /** Adds the changes to the object's other settings, which must have been read already. */
    static Settings read(Settings settings, Part.Changes part, JsonNode list, String path) {
        SettingsJson.expectList(list, path);
        long[] atNanos = new long[list.size()];
        for (int i = 0; i < atNanos.length; i++) {
            String place = path + "[" + i + "]";
            SettingsJson.expectFields(list.get(i), SettingsJson.joined(Change.AT, part.fields()), place);
            atNanos[i] = SettingsJson.readFields(list.get(i), List.of(Change.AT), place)
                    .get(Change.AT);
        }
        // A change is read against the type of limiter or pattern that is in force, so earlier changes are read first.
        List<Integer> inOrder = IntStream.range(0, atNanos.length)
                .boxed()
                .sorted(Comparator.comparingLong(i -> atNanos[i]))
                .toList();
        List<Change> changes = new ArrayList<>();
        Settings current = settings;
        for (int i : inOrder) {
            String place = path + "[" + i + "]";
            Settings before = current;
            Change change =
                    new Change(atNanos[i], readEdits(list.get(i), Optional.empty(), part.fields(), before, place));
            current = InputException.within(place, () -> change.applyTo(before));
            changes.add(change);
        }
        return InputException.within(path, () -> part.with(settings, changes));
    }

    private static List<Change.Edit> readEdits(
            JsonNode node, Optional<Part<?>> parent, List<? extends Field<?>> fields, Settings before, String path) {
        List<Change.Edit> edits = new ArrayList<>();
        for (Field<?> field : fields) {
            JsonNode value = node.get(field.name());
            String place = path + "." + field.name();
            if (value == null) {
                continue;
            }
            boolean editsInside = value.isObject() && !(field instanceof Part.Many) && before.has(field);
            if (editsInside && field instanceof Part<?> inner) {
                List<? extends Field<?>> innerFields = fieldsOf(inner, value, before, place);
                SettingsJson.expectFields(value, innerFields, place);
                edits.addAll(readEdits(value, Optional.of(inner), innerFields, Settings.NONE, place));
            } else {
                Settings none = Settings.NONE;
                Settings holder = value.isNull() ? none : SettingsJson.readField(none, field, value, place);
                edits.add(new Change.Edit(parent, field, holder));
            }
        }
        return List.copyOf(edits);
    }

    private static List<? extends Field<?>> fieldsOf(Part<?> part, JsonNode value, Settings before, String path) {
        if (part instanceof Part.Typed<?> typed) {
            Declared type = value.has(Change.TYPE.name())
                    ? SettingsJson.readType(typed, value, path)
                    : before.find(typed).orElseThrow().type();
            return SettingsJson.joined(Change.TYPE, type.params());
        }
        return ((Part.Group) part).section().fields();
    }

    static void write(List<Change> changes, ArrayNode into) {
        for (Change change : changes) {
            ObjectNode item = into.addObject().put(Change.AT.name(), Durations.format(change.atNanos()));
            for (Change.Edit edit : change.edits()) {
                ObjectNode owner = edit.parent()
                        .map(Part::name)
                        .map(item::withObjectProperty)
                        .orElse(item);
                Field<?> field = edit.field();
                SettingsJson.write(edit.holder(), List.of(field), owner.putNull(field.name()));
            }
        }
    }
}
