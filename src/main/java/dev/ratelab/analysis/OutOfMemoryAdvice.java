package dev.ratelab.analysis;

import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Turns running out of heap into a message that names what to reduce. */
public final class OutOfMemoryAdvice {
    private OutOfMemoryAdvice() {}

    public static <T> T guard(Scenario scenario, Supplier<T> work) {
        try {
            return work.get();
        } catch (OutOfMemoryError e) {
            // The arrays of the run are garbage by now, so there is room to build the message.
            throw InputException.of(
                    "analysis.memory.outgrown",
                    Numbers.bytes(Runtime.getRuntime().maxMemory()),
                    Message.joined(Message.of("analysis.memory.or"), suspects(scenario)));
        }
    }

    private static List<Message> suspects(Scenario scenario) {
        List<Rule> rules = scenario.policies().stream()
                .flatMap(policy -> policy.activeRules().stream())
                .toList();
        List<Message> suspects = new ArrayList<>();
        if (rules.stream()
                .anyMatch(rule ->
                        shape(rule) instanceof Shape.Window window && window.counting() == Shape.Counting.LOG)) {
            suspects.add(Message.of("analysis.memory.slidingLog"));
        }
        if (rules.stream()
                        .anyMatch(rule -> rule.lendsPermits()
                                || rule.queues()
                                || (shape(rule) instanceof Shape.Bucket bucket && bucket.paces()))
                || scenario.settings().has(Scenario.BACKEND)) {
            suspects.add(Message.of("analysis.memory.queues"));
        }
        if (scenario.sources().stream().anyMatch(source -> source.settings().has(Source.RETRY))) {
            suspects.add(Message.of("analysis.memory.retries"));
        }
        suspects.add(Message.of("analysis.memory.peakSpan", Durations.label(scenario.peakSpanNanos())));
        suspects.add(Message.of("analysis.memory.clients"));
        return suspects;
    }

    private static Shape shape(Rule rule) {
        return rule.limiter().type().shape(rule.limiter().settings());
    }
}
