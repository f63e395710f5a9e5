package dev.ratelab.runtime;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Permits;
import dev.ratelab.limiter.Queueing;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.policy.Cluster;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A policy at work. It checks every rule and only then charges them, so that one rule never spends a token on a request
 * that another refuses. Like the limiters it has no clock, lock or statistics.
 */
public final class PolicyRuntime {
    /** No ticket. */
    public static final int NOBODY = Queueing.NOBODY;

    private final BoundPolicy bound;
    private final ActiveRule[] layers;
    private final int[] slots;
    private final int stores;
    private final Cluster.Balance balance;
    private final boolean awaitsResponses;
    private final boolean inOrder;

    /** The rule with a queue, if there is one. */
    private final int queueRule;

    /** Whether a timer moves that queue, and not finished responses. */
    private final boolean timed;

    private final @Nullable LoneRule lone;
    private long routed;
    private int pushedOut = NOBODY;

    public PolicyRuntime(BoundPolicy bound) {
        this.bound = bound;
        List<Rule> rules = bound.policy().activeRules();
        layers = IntStream.range(0, rules.size())
                .mapToObj(i -> new ActiveRule(bound, i))
                .toArray(ActiveRule[]::new);
        slots = new int[layers.length];
        stores = bound.policy().stores();
        balance = bound.policy().settings().group(Policy.CLUSTER).get(Cluster.BALANCE);
        awaitsResponses = rules.stream().anyMatch(rule -> rule.lendsPermits() || rule.refund() != Rule.Refund.NONE);
        inOrder = bound.policy().settings().get(Policy.CHARGE) == Policy.Charge.IN_ORDER;
        queueRule = IntStream.range(0, rules.size())
                .filter(i -> rules.get(i).queues())
                .findFirst()
                .orElse(-1);
        timed = queueRule >= 0 && !rules.get(queueRule).lendsPermits();
        boolean alone = layers.length == 1
                && stores == 1
                && !awaitsResponses
                && !layers[0].dryRun
                && !rules.get(0).settings().has(Rule.COST)
                && !bound.directory().hasFreeRequests()
                && bound.scopes().get(0).simple();
        lone = alone ? new LoneRule(layers[0].limiter, rules.get(0).global() ? 0 : -1) : null;
    }

    public BoundPolicy bound() {
        return bound;
    }

    public List<ActiveRule> layers() {
        return List.of(layers);
    }

    /** Whether {@link #finish} must be called for each attempt. */
    public boolean awaitsResponses() {
        return awaitsResponses;
    }

    /** Whether pending attempts need a timer: see {@link #opensQueue}. */
    public boolean timed() {
        return timed;
    }

    /** Sends the attempt to a node. Call it once before {@link #decide}. */
    public void route(Attempt attempt) {
        if (stores > 1) {
            long turn = switch (balance) {
                case ROUND_ROBIN -> routed++;
                case RANDOM -> HashCommon.murmurHash3(HashCommon.mix(bound.seed()) + ++routed);
                case STICKY -> HashCommon.murmurHash3(attempt.client + 1L);
            };
            attempt.node = Math.floorMod(turn, stores);
        }
    }

    /** Returns the attempt's verdict, as {@link Outcome} describes it. After a pending one, see {@link #pushedOut}. */
    public long decide(Attempt attempt) {
        if (lone == null || timed) {
            return decideLayered(attempt);
        }
        long verdict = lone.limiter().decide(lone.key(attempt.client), attempt.timeNanos, attempt.cost);
        attempt.matchedMask = 1;
        attempt.fullMask = verdict >>> 63;
        return verdict;
    }

    /** The rule, if the policy is so plain that requests can be decided in batches. */
    public @Nullable LoneRule lone() {
        return lone;
    }

    private long decideLayered(Attempt attempt) {
        long nowNanos = attempt.timeNanos;
        long matched = 0;
        long full = 0;
        boolean refused = false;
        boolean waits = false;
        for (int i = 0; i < layers.length && !(refused && inOrder); i++) {
            ActiveRule layer = layers[i];
            int slot = layer.slot(attempt);
            slots[i] = slot;
            if (slot == ActiveRule.OUTSIDE) {
                continue;
            }
            matched |= 1L << i;
            if (layer.limiter.fits(slot, nowNanos, layer.cost(attempt))) {
                continue;
            }
            if (i == queueRule && queue().canQueue(slot, layer.cost(attempt))) {
                waits = true;
            } else {
                full |= 1L << i;
                refused |= !layer.dryRun;
            }
        }
        attempt.matchedMask = matched;
        attempt.fullMask = full;
        long hadRoom = matched & ~full;
        long keptOnRefusal = !inOrder ? 0 : waits ? hadRoom & ~(1L << queueRule) : hadRoom;
        long delayNanos = commit(attempt, refused ? keptOnRefusal : hadRoom, waits && !refused);
        attempt.heldNanos = delayNanos;
        return refused ? Outcome.REFUSED : waits ? Outcome.PENDING : delayNanos;
    }

    /** Charges the given rules, tells the other matching ones of a refusal, and returns the longest delay. */
    private long commit(Attempt attempt, long chargeMask, boolean waits) {
        long delayNanos = 0;
        attempt.chargedMask = 0;
        for (long rest = attempt.matchedMask; rest != 0; rest &= rest - 1) {
            int i = Long.numberOfTrailingZeros(rest);
            long bit = 1L << i;
            ActiveRule layer = layers[i];
            if (layer.free(attempt)) {
                continue;
            }
            if ((chargeMask & bit) == 0) {
                layer.limiter.refuse(slots[i], attempt.timeNanos, layer.cost(attempt), (attempt.fullMask & bit) == 0);
                attempt.chargedMask |= layer.limiter.countsRejected() ? bit : 0;
            } else if (waits && i == queueRule) {
                pushedOut = queue().enqueue(slots[i], attempt.ticket, layer.cost(attempt));
            } else {
                long waitNanos = layer.limiter.charge(slots[i], attempt.timeNanos, layer.cost(attempt));
                if (waitNanos > delayNanos && !layer.dryRun) {
                    delayNanos = waitNanos;
                    attempt.slowestRule = i;
                }
                attempt.chargedMask |= bit;
            }
        }
        return delayNanos;
    }

    private Queueing queue() {
        return (Queueing) layers[queueRule].limiter;
    }

    /** The ticket that the last pending attempt pushed out of the queue, or {@link #NOBODY}. Pass it to {@link #evict}. */
    public int pushedOut() {
        return pushedOut;
    }

    /** Whether the last pending attempt began a timed queue, which must then be woken at {@link #nextTurnNanos}. */
    public boolean opensQueue() {
        return timed && pushedOut == NOBODY && queue().waiting(queueSlot()) == 1;
    }

    /** Which queue the last pending attempt joined. */
    public int queueSlot() {
        return slots[queueRule];
    }

    /** When a timed queue next moves, or never if it is empty. Then call {@link #admitOnTurn}. */
    public long nextTurnNanos(int slot, long nowNanos) {
        return queue().waiting(slot) == 0 ? Durations.NEVER : queue().nextTurnNanos(slot, nowNanos);
    }

    /** The ticket of a waiting attempt that a timer made room for, or {@link #NOBODY}. Pass it to {@link #admit}. */
    public int admitOnTurn(int slot, long nowNanos) {
        return queue().admitNext(slot, nowNanos);
    }

    /** Blames the queue for an attempt that was pushed out of it. */
    public void evict(Attempt attempt) {
        attempt.fullMask |= 1L << queueRule;
    }

    /** The attempt's response has finished: returns its permits, and makes any refunds. Then see {@link #admitAfter}. */
    public void finish(Attempt attempt, long nowNanos, boolean successful) {
        Rule.Refund due = successful ? Rule.Refund.SUCCESSFUL : Rule.Refund.FAILED;
        for (long rest = attempt.chargedMask; rest != 0; rest &= rest - 1) {
            ActiveRule layer = layers[Long.numberOfTrailingZeros(rest)];
            if (layer.limiter instanceof Permits permits) {
                permits.release(layer.slot(attempt), layer.cost(attempt));
            } else if (layer.refund == due) {
                layer.limiter.refund(layer.slot(attempt), nowNanos, layer.cost(attempt), attempt.timeNanos);
            }
        }
    }

    /** The ticket of a waiting attempt that this finished one made room for, or {@link #NOBODY}. Pass it to {@link #admit}. */
    public int admitAfter(Attempt finished, long nowNanos) {
        boolean heldPermit = queueRule >= 0 && !timed && (finished.chargedMask & (1L << queueRule)) != 0;
        return heldPermit ? queue().admitNext(layers[queueRule].slot(finished), nowNanos) : NOBODY;
    }

    /** The verdict of an attempt that leaves the queue now. */
    public long admit(Attempt attempt, long nowNanos) {
        attempt.chargedMask |= 1L << queueRule;
        if (nowNanos - attempt.timeNanos > attempt.heldNanos) {
            attempt.slowestRule = queueRule;
            return nowNanos - attempt.timeNanos;
        }
        return attempt.heldNanos;
    }

    /** The enforced rule with the least room for this attempt, if any meets it. */
    public @Nullable ActiveRule tightest(Attempt attempt, long nowNanos) {
        ActiveRule tightest = null;
        long least = Long.MAX_VALUE;
        for (ActiveRule layer : layers) {
            int slot = layer.dryRun ? ActiveRule.OUTSIDE : layer.slot(attempt);
            long remaining = slot == ActiveRule.OUTSIDE ? Long.MAX_VALUE : layer.limiter.remaining(slot, nowNanos);
            if (remaining < least) {
                least = remaining;
                tightest = layer;
            }
        }
        return tightest;
    }

    /** The cost that would still fit, or -1 where no rule applies. */
    public long remaining(Attempt attempt, long nowNanos) {
        ActiveRule layer = tightest(attempt, nowNanos);
        return layer == null ? -1 : layer.limiter.remaining(layer.slot(attempt), nowNanos);
    }

    /** The true wait until the same attempt would pass on its node, or {@link Limiter#UNKNOWN}, or never. */
    public long waitNanos(Attempt attempt, long nowNanos) {
        long longest = 0;
        for (ActiveRule layer : layers) {
            int slot = layer.dryRun ? ActiveRule.OUTSIDE : layer.slot(attempt);
            if (slot != ActiveRule.OUTSIDE
                    && !(timed && layer == layers[queueRule] && queue().canQueue(slot, layer.cost(attempt)))) {
                longest = Math.max(longest, layer.limiter.waitNanos(slot, nowNanos, layer.cost(attempt)));
            }
        }
        return longest;
    }

    /** {@link #waitNanos} for an attempt that was just refused. One pushed out of a queue may fit by chance, and gets no advice. */
    public long retryAfterNanos(Attempt attempt, long nowNanos) {
        long waitNanos = waitNanos(attempt, nowNanos);
        return waitNanos == 0 ? Limiter.UNKNOWN : waitNanos;
    }

    public void copyFrom(PolicyRuntime other) {
        for (int i = 0; i < layers.length; i++) {
            layers[i].copyFrom(other.layers[i]);
        }
        routed = other.routed;
    }

    public long heapBytes() {
        return Arrays.stream(layers).mapToLong(ActiveRule::heapBytes).sum();
    }
}
