package dev.ratelab.log;

import dev.ratelab.model.Words;

/**
 * A line that could not be read.
 *
 * @param place "line 12", after the file's name if the log has several
 * @param text how the line begins
 */
public record Skipped(String place, String reason, String text) {
    public String describe() {
        return place + " " + reason + (text.isEmpty() ? "" : ": " + Words.quote(text));
    }
}
