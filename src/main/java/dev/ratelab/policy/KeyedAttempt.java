package dev.ratelab.policy;

import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** An attempt that brings its own keys, for a gate whose traffic is not known ahead. */
public class KeyedAttempt extends Attempt {
    /** For each rule, a key that its limiter has room for, or {@link Scope#OUTSIDE}. */
    public final int[] keys;

    public KeyedAttempt(int rules) {
        keys = new int[rules];
    }

    /** A gate that takes only such attempts. Its limiters start with room for this many keys. */
    public static Gate gate(Policy policy, int keys, long startEpochNanos, long seed) {
        List<Scope> scopes = IntStream.range(0, policy.activeRules().size())
                .<Scope>mapToObj(rule -> new Brought(rule, keys))
                .toList();

        return new Gate(new BoundPolicy(policy, Visitor.NOBODY, new BitSet(), scopes, startEpochNanos, seed));
    }

    private static final class Brought extends Scope {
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
