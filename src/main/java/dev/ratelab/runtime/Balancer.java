package dev.ratelab.runtime;

import dev.ratelab.policy.Cluster;
import dev.ratelab.policy.Policy;
import it.unimi.dsi.fastutil.HashCommon;

/** Chooses the node that each attempt goes to, where the nodes of a cluster count separately. */
public final class Balancer {
    private final int stores;
    private final Cluster.Balance balance;
    private final long seed;
    private long routed;

    public Balancer(Policy policy, long seed) {
        this.seed = seed;
        stores = policy.stores();
        balance = policy.settings().group(Policy.CLUSTER).get(Cluster.BALANCE);
    }

    /** Sets the attempt's node. */
    public void route(Attempt attempt) {
        if (stores > 1) {
            long turn = switch (balance) {
                case ROUND_ROBIN -> routed++;
                case RANDOM -> HashCommon.murmurHash3(HashCommon.mix(seed) + ++routed);
                case STICKY -> HashCommon.murmurHash3(attempt.client + 1L);
            };
            attempt.node = Math.floorMod(turn, stores);
        }
    }

    /** Whether {@link #route} looks at the attempt's client. */
    boolean sticky() {
        return stores > 1 && balance == Cluster.Balance.STICKY;
    }

    public void copyFrom(Balancer other) {
        routed = other.routed;
    }
}
