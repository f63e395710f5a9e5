package dev.ratelab.policy;

import dev.ratelab.model.Directory;
import java.util.BitSet;
import java.util.List;

/** A policy worked out against some traffic. It is immutable, and any number of {@link Gate}s can start from it. */
public record BoundPolicy(
        Policy policy, Directory directory, BitSet allowed, List<Scope> scopes, long startEpochNanos, long seed) {
    public static BoundPolicy of(Policy policy, Directory directory, long startEpochNanos, long seed) {
        BitSet allowed = allowed(new Allowlist(policy), directory);
        List<Scope> scopes = policy.activeRules().stream()
                .map(rule -> new Scope(rule, directory, allowed))
                .toList();
        return new BoundPolicy(policy, directory, allowed, scopes, startEpochNanos, seed);
    }

    private static BitSet allowed(Allowlist allowlist, Directory directory) {
        BitSet callers = new BitSet();
        for (int caller = 0; !allowlist.isEmpty() && caller < directory.callers(); caller++) {
            callers.set(caller, allowlist.has(directory, caller));
        }
        return callers;
    }
}
