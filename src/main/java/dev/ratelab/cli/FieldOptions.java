package dev.ratelab.cli;

import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Options that each set one declared field, and take the same text as that field does in a file. */
abstract class FieldOptions {
    record FieldOption(OptionSpec spec, Param<?> field) {}

    private final List<FieldOption> options = new ArrayList<>();

    void add(CommandSpec command, String name, String label, Param<?> field) {
        OptionSpec.Builder option = OptionSpec.builder(name).paramLabel(label);
        command.addOption(option.type(String.class).build());
        options.add(new FieldOption(command.findOption(name), field));
    }

    List<FieldOption> given() {
        return options.stream().filter(option -> option.spec.getValue() != null).toList();
    }

    /** Sets each given option's field. Blank text either clears the field, or is read like any other text. */
    Settings applyTo(Settings settings, boolean blankClears) {
        for (FieldOption option : given()) {
            String text = option.spec.getValue();
            if (!blankClears || !text.isBlank()) {
                InputException.within(
                        option.spec.longestName(), () -> option.field.kind().parse(text));
            }
            settings = settings.withText(option.field, text);
        }
        return settings;
    }
}
