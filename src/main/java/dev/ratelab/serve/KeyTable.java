package dev.ratelab.serve;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Permits;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.runtime.ActiveRule;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * One rule's keys, as the dense integers that its limiter wants. Once it is full, a new key takes the place of one that
 * has recovered all its quota, and if there is none it gets no place: dropping any other key would hand out quota.
 */
final class KeyTable {
    static final int NO_ROOM = -2;
    static final int FIRST_SIZE = 4;

    /** Never given out, so it shows how a new key would be treated. */
    private static final int UNUSED = 0;

    /** How many keys one search looks at. The next goes on from there. */
    private static final int MOST_PROBES = 512;

    private final Limiter limiter;
    private final Spec<Algorithm> spec;
    private final Optional<Settings> cluster;
    private final long full;
    private final int stores;
    private final int most;

    // A HashMap turns colliding strings into trees, so crafted keys cannot slow it.
    private final Map<String, Integer> ids = new HashMap<>();
    private String[] names = new String[FIRST_SIZE];

    /** How many unfinished requests hold each key. */
    private int[] holds = new int[FIRST_SIZE];

    private int hand;

    KeyTable(Policy policy, ActiveRule layer, int mostKeys) {
        limiter = layer.limiter();
        spec = policy.limiterOnNode(layer.rule());
        full = spec.type().gauge(spec.settings()).full();
        cluster = policy.settings().find(Policy.CLUSTER);
        stores = policy.stores();
        most = Math.max(1, mostKeys / stores);
    }

    int size() {
        return ids.size();
    }

    /** The key's id if it has one, or that of a key which has never been seen. */
    int find(String key) {
        return ids.getOrDefault(key, UNUSED);
    }

    /** The key's id, or {@link #NO_ROOM}. */
    int admit(String key, long nowNanos) {
        Integer known = ids.get(key);
        if (known != null) {
            return known;
        }
        int id = ids.size() < most ? grow() : reclaim(nowNanos);
        if (id != NO_ROOM) {
            ids.put(key, id);
            names[id] = key;
        }
        return id;
    }

    void hold(int id, int change) {
        holds[id] += change;
    }

    private int grow() {
        int id = ids.size() + 1;
        if (id == names.length) {
            int size = Math.min(most + 1, 2 * id);
            names = Arrays.copyOf(names, size);
            holds = Arrays.copyOf(holds, size);
            limiter.growTo(size * stores);
        }
        return id;
    }

    private int reclaim(long nowNanos) {
        long fresh = limiter.remaining(UNUSED, nowNanos);
        for (int probes = Math.min(most, MOST_PROBES); probes > 0; probes--) {
            hand = hand % most + 1;
            if (holds[hand] == 0 && recovered(hand, fresh, nowNanos)) {
                for (int node = 0; node < stores; node++) {
                    limiter.forget(hand * stores + node);
                }
                ids.remove(names[hand]);
                return hand;
            }
        }
        return NO_ROOM;
    }

    /** A bucket that starts above its capacity never gets back to what a new key has, and so is never forgotten. */
    private boolean recovered(int id, long fresh, long nowNanos) {
        for (int slot = id * stores; slot < (id + 1) * stores; slot++) {
            if (limiter.remaining(slot, nowNanos) < fresh || limiter.resetNanos(slot, nowNanos, full) > 0) {
                return false;
            }
        }
        return true;
    }

    /** Takes over from the same rule before an edit, so that moving a slider does not give everyone a new allowance. */
    void inherit(KeyTable old, long nowNanos) {
        // Permits and places in a queue stay with the old gate, which returns them.
        if (stores != old.stores || limiter instanceof Permits || old.limiter instanceof Permits) {
            return;
        }
        if (spec.equals(old.spec) && cluster.equals(old.cluster) && !spec.type().queues(spec.settings())) {
            limiter.copyFrom(old.limiter);
            ids.putAll(old.ids);
            names = old.names.clone();
            holds = new int[names.length];
            return;
        }
        long fresh = old.limiter.remaining(UNUSED, nowNanos);
        old.ids.forEach((key, id) -> {
            for (int node = 0; node < stores; node++) {
                long spent = fresh - old.limiter.remaining(id * stores + node, nowNanos);
                if (spent > 0) {
                    spend(admit(key, nowNanos) * stores + node, spent, nowNanos);
                }
            }
        });
    }

    private void spend(int slot, long cost, long nowNanos) {
        long fitting = Math.min(cost, limiter.remaining(slot, nowNanos));
        long step = spec.type().weighsCost() ? fitting : 1;
        for (long spent = 0; spent < fitting; spent += step) {
            limiter.charge(slot, nowNanos, step);
        }
    }
}
