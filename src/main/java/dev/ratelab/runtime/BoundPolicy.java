package dev.ratelab.runtime;

import dev.ratelab.model.CallerDirectory;
import dev.ratelab.policy.Allowlist;
import dev.ratelab.policy.Policy;
import java.util.BitSet;
import java.util.List;

/** A policy worked out against some traffic. It is immutable, and any number of {@link PolicyRuntime}s can start from it. */
public record BoundPolicy(
        Policy policy,
        CallerDirectory directory,
        BitSet allowed,
        List<KeyIndex> scopes,
        long startEpochNanos,
        long seed) {
    public static BoundPolicy of(Policy policy, CallerDirectory directory, long startEpochNanos, long seed) {
        BitSet allowed = allowed(new Allowlist(policy), directory);
        List<KeyIndex> scopes = policy.activeRules().stream()
                .map(rule -> new KeyIndex(rule, directory, allowed))
                .toList();
        return new BoundPolicy(policy, directory, allowed, scopes, startEpochNanos, seed);
    }

    private static BitSet allowed(Allowlist allowlist, CallerDirectory directory) {
        BitSet callers = new BitSet();
        for (int caller = 0; !allowlist.isEmpty() && caller < directory.callers(); caller++) {
            callers.set(caller, allowlist.has(directory, caller));
        }
        return callers;
    }
}
