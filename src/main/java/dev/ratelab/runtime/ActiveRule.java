package dev.ratelab.runtime;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.policy.Cluster;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import org.jspecify.annotations.Nullable;

/** One rule at work: its limiter, and which of the limiter's slots an attempt uses. */
public final class ActiveRule {
    /** The slot of an attempt that the rule does not meet. */
    public static final int OUTSIDE = -1;

    /** Keys mixed with paths or nodes are mostly unused, so past this many they get slots as they turn up. */
    private static final int MOST_DENSE_MIXED = 1 << 16;

    public final Limiter limiter;
    final boolean dryRun;
    final Rule.Refund refund;
    private final Rule rule;
    private final KeyIndex scope;
    private final int stores;

    /** 0 where requests are charged their own cost. */
    private final long fixedCost;

    private @Nullable Long2IntOpenHashMap slots;
    private Headers.@Nullable Terms terms;

    ActiveRule(BoundPolicy bound, int index) {
        rule = bound.policy().activeRules().get(index);
        scope = bound.scopes().get(index);
        stores = bound.policy().stores();
        dryRun = rule.dryRun();
        refund = rule.refund();
        fixedCost = rule.settings().find(Rule.COST).orElse(0L);
        long keys = scope.keys() * stores;
        if (keys
                > Math.max(
                        MOST_DENSE_MIXED,
                        Math.min(InputLimits.KEYS, bound.directory().callers()))) {
            slots = new Long2IntOpenHashMap();
            slots.defaultReturnValue(OUTSIDE);
            keys = MOST_DENSE_MIXED;
        }
        limiter = Cluster.limiter(
                bound, rule, new Limiter.Context((int) keys, slots != null || scope.grows(), bound.startEpochNanos()));
    }

    public Rule rule() {
        return rule;
    }

    public Limiter limiter() {
        return limiter;
    }

    public Headers.Terms terms(Policy policy) {
        if (terms == null) {
            terms = new Headers.Terms(policy, rule);
        }
        return terms;
    }

    /** The room that the attempt needs, which is what this rule charges it unless it is {@link #free}. */
    public long cost(Attempt attempt) {
        return fixedCost == 0 ? Math.max(1, attempt.cost) : fixedCost;
    }

    /** A request of cost 0 needs room for 1 and takes nothing. It still holds a permit while it runs. */
    boolean free(Attempt attempt) {
        return attempt.cost == 0 && rule.countsCost() && !rule.lendsPermits();
    }

    /** The attempt's key in the limiter, or {@link #OUTSIDE}. */
    public int slot(Attempt attempt) {
        long key = scope.key(attempt);
        if (key == KeyIndex.OUTSIDE) {
            return OUTSIDE;
        }
        long onNode = key * stores + attempt.node;
        return slots == null ? (int) onNode : sparseSlot(slots, onNode);
    }

    private int sparseSlot(Long2IntOpenHashMap known, long key) {
        int slot = known.get(key);
        if (slot == OUTSIDE) {
            slot = known.size();
            if (slot == InputLimits.KEYS) {
                throw new InputException("a rule has more keys than the limit of " + Numbers.grouped(InputLimits.KEYS)
                        + "; reduce the clients, paths or nodes");
            }
            if (slot == limiter.keys()) {
                limiter.growTo(Math.min(InputLimits.KEYS, 2 * slot));
            }
            known.put(key, slot);
        }
        return slot;
    }

    void copyFrom(ActiveRule other) {
        limiter.copyFrom(other.limiter);
        slots = other.slots == null ? null : other.slots.clone();
    }

    long heapBytes() {
        return limiter.heapBytes() + (slots == null ? 0 : 32L * slots.size());
    }
}
