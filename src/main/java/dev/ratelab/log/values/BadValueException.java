package dev.ratelab.log.values;

import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;

/** A cell's text is not what its column should hold. It has no stack trace, because a log may have millions of them. */
public final class BadValueException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String messageKey;

    /** The message's arguments are the column's name and the quoted value. */
    public BadValueException(String messageKey) {
        super(messageKey, null, false, false);
        this.messageKey = messageKey;
    }

    public Message reason(String column, String value) {
        return Message.of(messageKey, Words.printable(column), Pseudonyms.quoteMisplaced(value));
    }
}
