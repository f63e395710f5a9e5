package dev.ratelab.gui.lanes;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Kind;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;

/**
 * Reads a time or a request's number, such as one from a customer's complaint, and has that request explained.
 *
 * @param client the client that the lanes follow
 */
record GoToViewModel(Optional<CalendarTime> calendar, Optional<String> client, InspectorViewModel inspector) {
    Message help() {
        return Message.sentences(List.of(
                Message.of(calendar.isPresent() ? "gui.lanes.goto.helpWithDates" : "gui.lanes.goto.help"),
                client.map(name -> Message.of("gui.lanes.goto.findsClient", Words.quote(name)))
                        .orElse(Message.NONE)));
    }

    /** Throws an {@link InputException} if the text is neither a time nor a number. */
    void go(String typed) {
        String text = typed.strip();
        if (text.matches("#[\\d,]+|\\d+")) {
            inspector.goToRequest(new Kind.Count(0, Integer.MAX_VALUE)
                    .parse(text.replaceAll("[#,]", ""))
                    .intValue());
        } else if (text.contains(":")) {
            inspector.goToTime(calendar.orElseThrow(() -> InputException.of("gui.lanes.goto.noTimesOfDay"))
                    .nanosOf(text));
        } else {
            inspector.goToTime(Durations.parse(text));
        }
    }
}
