package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.replay.Explanation;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.report.ExplanationText;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** What the inspector says about the selected attempt, beyond the text that its {@link Explanation} already has. */
record ExplanationViewModel(SelectedAttempt selection) {
    /** What another lane did with the same attempt. The outcome is empty if the attempt is a retry that it did not need. */
    record OtherPolicy(int lane, String name, Optional<Outcome> outcome, Message verdict) {}

    Explanation explanation() {
        return selection.explanation();
    }

    Message subject() {
        return Message.joined(
                " · ", List.of(explanation().policy(), explanation().request().description()));
    }

    Optional<String> calendarTime() {
        return CalendarTime.of(selection.traffic())
                .map(calendar -> calendar.label(explanation().request().timeNanos()));
    }

    /** One enforced rule needs no heading of its own. */
    boolean namesRules() {
        return explanation().rules().size() > 1
                || explanation().rules().stream().anyMatch(Explanation.RuleWorking::dryRun);
    }

    /** Empty for a user who waits for replies, because no other lane has the same request. */
    List<OtherPolicy> otherPolicies() {
        return IntStream.range(0, selection.answers().size())
                .filter(lane ->
                        lane != selection.lane() && explanation().request().openLoop())
                .mapToObj(lane -> new OtherPolicy(
                        lane,
                        selection.setups().get(lane).policy().name(),
                        selection.answerOf(lane).map(Explanation::outcome),
                        selection
                                .answerOf(lane)
                                .map(ExplanationViewModel::verdict)
                                .orElse(Message.of("gui.lanes.inspector.notRetried"))))
                .toList();
    }

    private static Message verdict(Explanation answer) {
        return switch (answer.outcome()) {
            case ALLOWED -> Message.of("gui.lanes.inspector.allowed");
            case DELAYED -> Message.of("gui.lanes.inspector.delayed", Durations.brief(answer.verdict()));
            case REJECTED -> Message.of("gui.lanes.inspector.rejected");
        };
    }

    /** Every lane's explanation, as the command line prints it. */
    String plainText() {
        return ExplanationText.write(
                selection.answers().stream().flatMap(Optional::stream).toList());
    }
}
