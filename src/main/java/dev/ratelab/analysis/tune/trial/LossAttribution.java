package dev.ratelab.analysis.tune.trial;

import dev.ratelab.policy.Rule;
import dev.ratelab.runtime.Attempt;
import dev.ratelab.runtime.KeyIndex;
import dev.ratelab.sim.Reply;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.SimulatedAttempt;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Says whose fault it is that a request was lost. */
public final class LossAttribution {
    private final KeyIndex scope;
    private final long tunedMask;
    private final long enforcedMask;
    private final long queueMask;
    private final boolean hasBackend;

    public LossAttribution(RunSetup setup, int ruleIndex) {
        List<Rule> rules = setup.policy().activeRules();
        scope = setup.bound().scopes().get(ruleIndex);
        tunedMask = 1L << ruleIndex;
        enforcedMask = mask(rules, rule -> !rule.dryRun());
        queueMask = mask(rules, Rule::queues);
        hasBackend = setup.backend().isPresent();
    }

    private static long mask(List<Rule> rules, Predicate<Rule> test) {
        return IntStream.range(0, rules.size())
                .filter(i -> test.test(rules.get(i)))
                .mapToLong(i -> 1L << i)
                .sum();
    }

    /** Whether the tuned rule matches the request. */
    boolean matches(Attempt attempt) {
        return key(attempt) != KeyIndex.OUTSIDE;
    }

    /** The tuned rule's key for the request. */
    long key(Attempt attempt) {
        return scope.key(attempt);
    }

    /** A bit for each rule that had no room for a lost request, or that held it until its client gave up. */
    public long rules(SimulatedAttempt attempt, Reply reply) {
        if (reply == Reply.REFUSED) {
            return attempt.fullMask & enforcedMask;
        }
        return hasBackend ? 0 : attempt.heldNanos > 0 ? 1L << attempt.slowestRule : attempt.matchedMask & queueMask;
    }

    /** The tuned rule also answers for a request that it let through to a backend that could not serve it. */
    public boolean onTunedRule(SimulatedAttempt attempt, Reply reply) {
        long rules = rules(attempt, reply);
        return rules == 0 ? matches(attempt) : (rules & tunedMask) != 0;
    }
}
