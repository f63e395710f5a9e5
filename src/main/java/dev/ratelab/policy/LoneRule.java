package dev.ratelab.policy;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.Requests;

/**
 * A policy's only rule, where it meets every request and awaits no response. Its limiter can then be asked directly.
 *
 * @param keyMask all ones for a key to each client, or 0 for one key to all
 */
public record LoneRule(Limiter limiter, int keyMask) {
    /** This many keys' state fits the fastest cache. */
    public static final int FETCHED_AHEAD = 64;

    public int key(int client) {
        return client & keyMask;
    }

    /** A hint that these clients are about to be decided. */
    public void fetch(int[] clients, int from, int to) {
        if (keyMask != 0) {
            limiter.fetch(clients, from, to);
        }
    }

    /** Decides these rows of a block, where the rule has no queue, and writes each verdict to the same row. */
    public void decideAll(Requests block, int fromRow, int toRow, long[] verdicts) {
        for (int from = fromRow; from < toRow; from += FETCHED_AHEAD) {
            int to = Math.min(toRow, from + FETCHED_AHEAD);
            fetch(block.client, from, to);
            for (int row = from; row < to; row++) {
                verdicts[row] = limiter.decide(key(block.client[row]), block.timeNanos[row], block.cost[row]);
            }
        }
    }
}
