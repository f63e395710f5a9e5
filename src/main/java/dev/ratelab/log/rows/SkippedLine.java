package dev.ratelab.log.rows;

import dev.ratelab.model.Words;
import dev.ratelab.text.Message;

/** An unreadable line: its place ("line 12"), why, and how it begins, which is empty if unknown or secret. */
public record SkippedLine(Message place, Message reason, String text) {
    public Message describe() {
        return text.isEmpty()
                ? Message.of("log.records.skipped", place, reason)
                : Message.of("log.records.skippedWithText", place, reason, Words.quote(text));
    }

    /** For where a secret key in the line must not be shown. */
    public SkippedLine withoutText() {
        return new SkippedLine(place, reason, "");
    }
}
