package dev.ratelab.log;

/** One line cannot be used. It has no stack trace, because a log may hold millions of such lines. */
final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What is wrong, as the end of a sentence about the line or the value. */
    final String reason;

    Unreadable(String reason) {
        super(reason, null, false, false);
        this.reason = reason;
    }
}
