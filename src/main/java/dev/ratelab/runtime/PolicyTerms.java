package dev.ratelab.runtime;

import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A policy's settings between two changes, read once for deciding.
 *
 * @param queueRule the index of the rule that has a queue, or {@link #NO_QUEUE}
 */
record PolicyTerms(
        Policy policy, List<RuleTerms> rules, int queueRule, boolean awaitsResponses, boolean chargesInOrder) {
    static final int NO_QUEUE = -1;
    static final PolicyTerms NONE = new PolicyTerms(Policy.NO_LIMITER, List.of(), NO_QUEUE, false, false);

    static PolicyTerms of(Policy next, List<KeyIndex> keys) {
        List<Rule> active = next.activeRules();
        List<RuleTerms> terms = IntStream.range(0, active.size())
                .mapToObj(i -> new RuleTerms(next, active.get(i), keys.get(i)))
                .toList();
        return new PolicyTerms(
                next,
                terms,
                IntStream.range(0, active.size())
                        .filter(i -> active.get(i).queues())
                        .findFirst()
                        .orElse(NO_QUEUE),
                terms.stream().anyMatch(rule -> rule.lendsPermits || rule.refund != Rule.Refund.NONE),
                next.settings().get(Policy.CHARGE) == Policy.Charge.IN_ORDER);
    }

    @Nullable
    RuleTerms ruleWith(KeyIndex keys) {
        return rules.stream().filter(rule -> rule.keys.equals(keys)).findFirst().orElse(null);
    }
}
