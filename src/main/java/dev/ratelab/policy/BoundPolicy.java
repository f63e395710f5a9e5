package dev.ratelab.policy;

import dev.ratelab.model.Address;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.Directory;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A policy worked out against some traffic. It is immutable, and any number of {@link Gate}s can start from it. */
public record BoundPolicy(
        Policy policy, Directory directory, BitSet allowed, List<Scope> scopes, long startEpochNanos, long seed) {
    public static BoundPolicy of(Policy policy, Directory directory, long startEpochNanos, long seed) {
        BitSet allowed = allowed(policy.settings().find(Policy.ALLOW).orElse(List.of()), directory);
        List<Scope> scopes = policy.activeRules().stream()
                .map(rule -> new Scope(rule, directory, allowed))
                .toList();
        return new BoundPolicy(policy, directory, allowed, scopes, startEpochNanos, seed);
    }

    private static BitSet allowed(List<Allowed> entries, Directory directory) {
        Set<String> names = entries.stream().map(Allowed::text).collect(Collectors.toSet());
        Set<AddressRange> ranges =
                entries.stream().flatMap(entry -> entry.range().stream()).collect(Collectors.toSet());
        int[] lengths = ranges.stream().mapToInt(AddressRange::bits).distinct().toArray();
        BitSet callers = new BitSet();
        for (int caller = 0; !entries.isEmpty() && caller < directory.callers(); caller++) {
            if (names.contains(directory.clientName(directory.client(caller)))
                    || (lengths.length > 0
                            && directory.origin(caller) instanceof Address address
                            && Arrays.stream(lengths)
                                    .anyMatch(bits -> ranges.contains(new AddressRange(address.prefix(bits), bits))))) {
                callers.set(caller);
            }
        }
        return callers;
    }
}
