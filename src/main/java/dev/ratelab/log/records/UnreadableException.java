package dev.ratelab.log.records;

import dev.ratelab.text.Message;

/**
 * One record cannot be used, and reading goes on. It has no stack trace, because a log may have millions of them. A
 * parser of values gives only the reason's key, and its caller adds the column and the value.
 */
public final class UnreadableException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public final transient Message reason;

    public UnreadableException(String key, Object... arguments) {
        super(null, null, false, false);
        reason = Message.of(key, arguments);
    }
}
