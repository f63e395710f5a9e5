package dev.ratelab.analysis.tune.trial;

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
    private final KeyIndex keys;
    private final long tunedMask;
    private final boolean hasBackend;

    /** A bit for each rule that is enforced, and for each that has a queue, by the time from which that holds. */
    private final NavigableMap<Long, Long> enforced = new TreeMap<>();

    private final NavigableMap<Long, Long> queueing = new TreeMap<>();

    public LossAttribution(RunSetup setup, int ruleIndex) {
        keys = setup.bound().keyIndexes().get(ruleIndex);
        tunedMask = 1L << ruleIndex;
        hasBackend = setup.backend().isPresent();
        setup.bound().timeline().forEach((fromNanos, policy) -> {
            enforced.put(fromNanos, mask(policy.activeRules(), rule -> !rule.dryRun()));
            queueing.put(fromNanos, mask(policy.activeRules(), Rule::queues));
        });
    }

    private static long mask(List<Rule> rules, Predicate<Rule> test) {
        return IntStream.range(0, rules.size())
                .mapToLong(i -> test.test(rules.get(i)) ? 1L << i : 0)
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
        if (reply == Reply.REFUSED) {
            return attempt.fullMask & enforced.floorEntry(attempt.timeNanos).getValue();
        }
        long queues =
                attempt.matchedMask & queueing.floorEntry(attempt.timeNanos).getValue();
        return hasBackend ? 0 : attempt.heldNanos > 0 ? 1L << attempt.slowestRule : queues;
    }

    /** The tuned rule is also the cause if it let the attempt through to a backend that could not serve it. */
    public boolean causedByTunedRule(Attempt attempt, Reply reply) {
        long causes = causes(attempt, reply);
        return causes == 0 ? matches(attempt) : (causes & tunedMask) != 0;
    }
}
