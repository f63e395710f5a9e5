package dev.ratelab.log.records;

import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import java.io.IOException;

/** A line is longer than the limit, so the rest of its file is not read. */
public final class LineTooLongException extends IOException {
    private static final long serialVersionUID = 1;

    private final long line;

    LineTooLongException(long line) {
        this.line = line;
    }

    public InputException problem() {
        return InputException.of("log.files.lineTooLong", Numbers.bytes(InputLimits.LOG_LINE_BYTES))
                .at(Lines.place(line));
    }
}
