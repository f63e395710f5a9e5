package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.replay.Explanation;
import dev.ratelab.model.Durations;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What the inspector says about the selected attempt, beyond the text that its {@link Explanation} already has. */
record ExplanationViewModel(SelectedAttempt selection) {
    /** The same attempt in another lane. The answer is empty if the attempt is a retry that this lane did not need. */
    record OtherPolicy(SelectedAttempt attempt, String name, Optional<Explanation> answer) {
        Message verdict() {
            return answer.map(found -> switch (found.outcome()) {
                        case ALLOWED -> Message.of("gui.lanes.inspector.allowed");
                        case DELAYED -> Message.of("gui.lanes.inspector.delayed", Durations.brief(found.verdict()));
                        case REJECTED -> Message.of("gui.lanes.inspector.rejected");
                    })
                    .orElse(Message.of("gui.lanes.inspector.notRetried"));
        }
    }

    Message subject() {
        Explanation explanation = selection.explanation();
        return Message.joined(
                " · ", List.of(explanation.policy(), selection.request().description()));
    }

    Message calendarTime() {
        long nanos = selection.request().timeNanos();
        Optional<CalendarTime> calendar = CalendarTime.of(selection.traffic());
        return Message.verbatim(calendar.map(each -> each.label(nanos)).orElse(""));
    }

    /** One enforced rule needs no heading of its own. */
    boolean namesRules() {
        List<Explanation.RuleWorking> rules = selection.explanation().rules();
        return rules.size() > 1 || rules.stream().anyMatch(Explanation.RuleWorking::dryRun);
    }

    /** Empty for a user who waits for replies, because no other lane has the same request. */
    List<OtherPolicy> otherPolicies() {
        List<OtherPolicy> others = new ArrayList<>();
        for (int lane = 0; lane < selection.answers().size(); lane++) {
            if (lane != selection.lane() && selection.request().openLoop()) {
                String name = selection.setups().get(lane).policy().name();
                others.add(new OtherPolicy(selection.in(lane), name, selection.answerOf(lane)));
            }
        }
        return others;
    }
}
