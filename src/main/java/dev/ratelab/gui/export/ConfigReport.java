package dev.ratelab.gui.export;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Outcome;
import dev.ratelab.text.Message;
import java.util.List;

/** What a dialog says about a config: a headline in the colour of an outcome, and the details below it. */
record ConfigReport(Message headline, Outcome tone, List<Message> remarks) {
    static final ConfigReport NONE = new ConfigReport(Message.NONE, Outcome.ALLOWED, List.of());

    static ConfigReport of(InputException problem) {
        return new ConfigReport(problem.problem(), Outcome.REJECTED, List.of());
    }
}
