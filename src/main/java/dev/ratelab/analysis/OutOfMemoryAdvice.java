package dev.ratelab.analysis;

import dev.ratelab.limiter.bucket.LeakyBucket;
import dev.ratelab.limiter.window.SlidingLog;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.policy.Rule;
import dev.ratelab.product.redis.RedisLog;
import dev.ratelab.sim.Scenario;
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
            throw new InputException(
                    "the run outgrows the " + Numbers.bytes(Runtime.getRuntime().maxMemory()) + " heap; reduce "
                            + String.join(", or ", suspects(scenario)));
        }
    }

    private static List<String> suspects(Scenario scenario) {
        List<Rule> rules = scenario.policies().stream()
                .flatMap(policy -> policy.activeRules().stream())
                .toList();
        List<String> suspects = new ArrayList<>();
        if (rules.stream()
                .anyMatch(rule -> rule.limiter().type() instanceof SlidingLog
                        || rule.limiter().type() instanceof RedisLog)) {
            suspects.add("the sliding log's limit or window, since it remembers every request");
        }
        if (rules.stream()
                        .anyMatch(rule -> rule.lendsPermits()
                                || rule.queues()
                                || rule.limiter().type() instanceof LeakyBucket)
                || scenario.settings().has(Scenario.BACKEND)) {
            suspects.add("the queues");
        }
        if (scenario.sources().stream().anyMatch(source -> source.settings().has(Source.RETRY))) {
            suspects.add("the retries' waits and timeouts");
        }
        suspects.add("peakSpan, now " + Durations.label(scenario.peakSpanNanos())
                + ", over which served requests are remembered");
        suspects.add("the number of clients, rules or policies");
        return suspects;
    }
}
