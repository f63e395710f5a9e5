package dev.ratelab.runtime;

import dev.ratelab.model.CallerDirectory;
import dev.ratelab.policy.Allowlist;
import dev.ratelab.policy.Policy;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;

/**
 * A policy with the keys of its rules worked out for some traffic. Any number of runtimes can start from it.
 *
 * @param allowed the callers that are on the allowlist
 * @param scopes the keys of each active rule
 * @param timeline as {@link Policy#timeline} gives it
 */
public record BoundPolicy(
        Policy policy,
        CallerDirectory directory,
        BitSet allowed,
        List<KeyIndex> scopes,
        long startEpochNanos,
        long seed,
        NavigableMap<Long, Policy> timeline) {
    public BoundPolicy(
            Policy policy,
            CallerDirectory directory,
            BitSet allowed,
            List<KeyIndex> scopes,
            long startEpochNanos,
            long seed) {
        this(policy, directory, allowed, scopes, startEpochNanos, seed, policy.timeline());
    }

    public static BoundPolicy of(Policy policy, CallerDirectory directory, long startEpochNanos, long seed) {
        Allowlist allowlist = new Allowlist(policy);
        BitSet allowed = new BitSet();
        for (int caller = 0; !allowlist.isEmpty() && caller < directory.callers(); caller++) {
            allowed.set(caller, allowlist.has(directory, caller));
        }
        List<KeyIndex> keys = policy.activeRules().stream()
                .map(rule -> KeyIndex.of(rule, directory, allowed))
                .toList();
        return new BoundPolicy(policy, directory, allowed, keys, startEpochNanos, seed);
    }
}
