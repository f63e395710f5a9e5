package dev.ratelab.analysis;

import dev.ratelab.limiter.bucket.LeakyBucket;
import dev.ratelab.limiter.window.SlidingLog;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.policy.Rule;
import dev.ratelab.product.redis.RedisLog;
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
            // The run's arrays are unreachable by now, so there is room to say so.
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
                .anyMatch(rule -> rule.limiter().type() instanceof SlidingLog
                        || rule.limiter().type() instanceof RedisLog)) {
            suspects.add(Message.of("analysis.memory.slidingLog"));
        }
        if (rules.stream()
                        .anyMatch(rule -> rule.lendsPermits()
                                || rule.queues()
                                || rule.limiter().type() instanceof LeakyBucket)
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
}
