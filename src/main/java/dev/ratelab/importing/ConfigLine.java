package dev.ratelab.importing;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import java.util.function.Supplier;

/**
 * Where something was written.
 *
 * @param file empty unless it is an included one
 */
public record ConfigLine(String file, int number) {
    public static ConfigLine of(int number) {
        return new ConfigLine("", number);
    }

    public InputException problem(String cause) {
        return new InputException(cause).at(toString());
    }

    /** Runs the step, and names this line and the setting in any complaint. */
    public <T> T within(String setting, Supplier<T> step) {
        return InputException.within(this + ": " + Words.printable(setting), step);
    }

    @Override
    public String toString() {
        return (file.isEmpty() ? "" : Words.printable(file) + ", ") + "line " + number;
    }
}
