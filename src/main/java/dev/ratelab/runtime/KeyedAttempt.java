package dev.ratelab.runtime;

import dev.ratelab.policy.LiveRequest;
import dev.ratelab.policy.Policy;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** An attempt that brings its own keys, for a gate whose traffic is not known ahead. */
public class KeyedAttempt extends Attempt {
    /** For each rule, a key that its limiter has room for, or {@link KeyIndex#OUTSIDE}. */
    public final int[] keys;

    public KeyedAttempt(int rules) {
        keys = new int[rules];
    }

    /** A gate that takes only such attempts. Its limiters start with room for this many keys. */
    public static PolicyRuntime gate(Policy policy, int keys, long startEpochNanos, long seed) {
        List<KeyIndex> scopes = IntStream.range(0, policy.activeRules().size())
                .<KeyIndex>mapToObj(rule -> new Brought(rule, keys))
                .toList();

        return new PolicyRuntime(
                new BoundPolicy(policy, LiveRequest.NOBODY, new BitSet(), scopes, startEpochNanos, seed));
    }

    private static final class Brought extends KeyIndex {
        private final int rule;

        Brought(int rule, int keys) {
            super(keys);
            this.rule = rule;
        }

        @Override
        public long key(Attempt attempt) {
            return ((KeyedAttempt) attempt).keys[rule];
        }

        @Override
        boolean grows() {
            return true;
        }

        @Override
        public boolean simple() {
            return false;
        }
    }
}
