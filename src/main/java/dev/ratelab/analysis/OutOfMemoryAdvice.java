package dev.ratelab.analysis;

import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.policy.Policy;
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
            Message advice = Message.joined(Message.of("analysis.memory.or"), suspects(scenario));
            long heapBytes = Runtime.getRuntime().maxMemory();
            throw InputException.of("analysis.memory.outgrown", Numbers.bytes(heapBytes), advice);
        }
    }

    private static List<Message> suspects(Scenario scenario) {
        boolean logs = false;
        boolean queues = scenario.settings().has(Scenario.BACKEND);
        for (Policy policy : scenario.policies()) {
            for (Rule rule : policy.activeRules()) {
                Shape shape = rule.limiter().type().shape(rule.limiter().settings());
                logs |= shape instanceof Shape.Window window && window.counting() == Shape.Counting.LOG;
                queues |= rule.lendsPermits() || rule.queues() || (shape instanceof Shape.Bucket kind && kind.paces());
            }
        }
        List<Message> suspects = new ArrayList<>();
        if (logs) {
            suspects.add(Message.of("analysis.memory.slidingLog"));
        }
        if (queues) {
            suspects.add(Message.of("analysis.memory.queues"));
        }
        if (scenario.sources().stream().anyMatch(source -> source.settings().has(Source.RETRY))) {
            suspects.add(Message.of("analysis.memory.retries"));
        }
        suspects.add(Message.of("analysis.memory.peakSpan", Durations.label(scenario.peakSpanNanos())));
        suspects.add(Message.of("analysis.memory.clients"));
        return suspects;
    }
}
