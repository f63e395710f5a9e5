package dev.ratelab.log.rows;

import dev.ratelab.model.Words;
import dev.ratelab.text.Message;

/**
 * A line that could not be read.
 *
 * @param place such as "line 12", after the file's name if the log has several files
 * @param text how the line begins; empty if it is not known or must not be shown
 */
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
