package dev.ratelab.log.records;

import dev.ratelab.text.Message;

/** One record cannot be used, and reading goes on. It has no stack trace, because a log may have millions of them. */
public final class UnreadableException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Message reason;

    public UnreadableException(Message reason) {
        super(null, null, false, false);
        this.reason = reason;
    }

    public Message reason() {
        return reason;
    }
}
