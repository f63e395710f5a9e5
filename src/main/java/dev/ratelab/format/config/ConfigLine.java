package dev.ratelab.format.config;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import java.util.function.Supplier;

/**
 * Where something was written.
 *
 * @param file empty unless it is an included one
 */
record ConfigLine(String file, int number) {
    static ConfigLine of(int number) {
        return new ConfigLine("", number);
    }

    InputException problem(String cause) {
        return new InputException(cause).at(toString());
    }

    /** Runs the step, and names this line and the setting in any complaint. */
    <T> T within(String setting, Supplier<T> step) {
        return InputException.within(this + ": " + Words.printable(setting), step);
    }

    @Override
    public String toString() {
        return (file.isEmpty() ? "" : Words.printable(file) + ", ") + "line " + number;
    }
}
