package dev.ratelab.importing;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.util.function.Supplier;

/**
 * A line of a config, for notes and errors.
 *
 * @param file the name of an included file; empty for the config itself
 */
public record ConfigLine(String file, int number) {
    public static ConfigLine of(int number) {
        return new ConfigLine("", number);
    }

    /** An error at this line, from a message's key and arguments. */
    public InputException problem(String key, Object... arguments) {
        return InputException.of(key, arguments).at(describe());
    }

    /** Runs the step, and adds this line and the setting's name to any error. */
    public <T> T within(String setting, Supplier<T> step) {
        return InputException.within(describe(), () -> InputException.within(Words.printable(setting), step));
    }

    public Message describe() {
        return file.isEmpty()
                ? Message.of("importing.notes.line", Integer.toString(number))
                : Message.of("importing.notes.lineInFile", Words.printable(file), Integer.toString(number));
    }
}
