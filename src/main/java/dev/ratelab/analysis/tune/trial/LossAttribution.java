package dev.ratelab.analysis.tune.trial;

import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.runtime.Attempt;
import dev.ratelab.runtime.KeyIndex;
import dev.ratelab.sim.Reply;
import dev.ratelab.sim.RunSetup;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Works out which rules caused the loss of a request. */
public final class LossAttribution {
    /** A bit for each rule that is enforced, and for each that has a queue. */
    private record Masks(long enforced, long queueing) {}

    private final KeyIndex keys;
    private final long tunedMask;
    private final boolean hasBackend;

    /** By the time from which they hold. */
    private final NavigableMap<Long, Masks> masks = new TreeMap<>();

    public LossAttribution(RunSetup setup, int ruleIndex) {
        keys = setup.bound().keyIndexes().get(ruleIndex);
        tunedMask = 1L << ruleIndex;
        hasBackend = setup.backend().isPresent();
        setup.bound()
                .timeline()
                .forEach((fromNanos, policy) -> masks.put(
                        fromNanos, new Masks(mask(policy, rule -> !rule.dryRun()), mask(policy, Rule::queues))));
    }

    private static long mask(Policy policy, Predicate<Rule> test) {
        List<Rule> rules = policy.activeRules();
        return IntStream.range(0, rules.size())
                .filter(i -> test.test(rules.get(i)))
                .mapToLong(i -> 1L << i)
                .sum();
    }

    /** Whether the tuned rule matches the attempt. */
    boolean matches(Attempt attempt) {
        return key(attempt) != KeyIndex.OUTSIDE;
    }

    /** The tuned rule's key for the attempt. */
    long key(Attempt attempt) {
        return keys.key(attempt);
    }

    /** A bit for each rule that had no room for a lost attempt, or that held it until its client gave up. */
    public long causes(Attempt attempt, Reply reply) {
        Masks then = masks.floorEntry(attempt.timeNanos).getValue();
        if (reply == Reply.REFUSED) {
            return attempt.fullMask & then.enforced();
        }
        if (hasBackend) {
            return 0;
        }
        return attempt.heldNanos > 0 ? 1L << attempt.slowestRule : attempt.matchedMask & then.queueing();
    }

    /** The tuned rule is also the cause if it let the attempt through to a backend that could not serve it. */
    public boolean causedByTunedRule(Attempt attempt, Reply reply) {
        long causes = causes(attempt, reply);
        return causes == 0 ? matches(attempt) : (causes & tunedMask) != 0;
    }
}
