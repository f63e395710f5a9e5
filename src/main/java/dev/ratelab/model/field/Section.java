package dev.ratelab.model.field;

import dev.ratelab.model.InputException;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.function.Consumer;

/** A kind of object in a file, such as a rule. Its check refuses values that are each valid but impossible together. */
public record Section(String titleKey, List<Field<?>> fields, Consumer<Settings> check) {
    public static Section of(String titleKey, Field<?>... fields) {
        return new Section(titleKey, List.of(fields), settings -> {});
    }

    public Message title() {
        return Message.of(titleKey);
    }

    public Section checkedBy(Consumer<Settings> next) {
        return new Section(titleKey, fields, next);
    }

    /** Returns the settings if they pass the check, at the start and after each of their changes. */
    public Settings checked(Settings settings) {
        check.accept(settings);
        for (Field<?> field : fields) {
            if (field instanceof Part.Changes changes && settings.has(changes)) {
                changes.timeline(settings, stage -> {
                    checkRequired(stage, fields);
                    check.accept(stage);
                });
            }
        }
        return settings;
    }

    /** The settings that a new card starts with. */
    public Settings starter() {
        return starter(fields);
    }

    static Settings starter(List<? extends Field<?>> fields) {
        Settings settings = Settings.NONE;
        for (Field<?> field : fields) {
            if (field instanceof Param<?> param && param.required()) {
                settings = settings.withText(param, param.defaultText().orElseThrow());
            }
        }
        return settings;
    }

    static void checkRequired(Settings settings, List<? extends Field<?>> fields) {
        for (Field<?> field : fields) {
            if (field.required() && !settings.has(field)) {
                throw missing(field).at(field.name());
            }
        }
    }

    public static InputException missing(Field<?> field) {
        return InputException.of("model.parts.missing", field.help());
    }
}
