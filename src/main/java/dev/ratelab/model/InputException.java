package dev.ratelab.model;

import java.util.Objects;
import java.util.function.Supplier;

/** Something the user gave cannot be used. The message reads "place: place: cause" and is shown as it is. */
public final class InputException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String reason;

    public InputException(String reason) {
        this(reason, reason);
    }

    private InputException(String message, String reason) {
        super(message);
        this.reason = reason;
    }

    /** The same problem, inside a file or field. */
    public InputException at(String place) {
        return new InputException(place + ": " + getMessage(), reason);
    }

    /** The cause alone, for showing beside the field it came from. */
    public String reason() {
        return reason;
    }

    public String describe() {
        return Objects.requireNonNullElse(getMessage(), reason);
    }

    /** Runs the step and names the place in any complaint. */
    public static <T> T within(String place, Supplier<T> step) {
        try {
            return step.get();
        } catch (InputException e) {
            throw e.at(place);
        }
    }
}
