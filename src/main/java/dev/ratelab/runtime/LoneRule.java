package dev.ratelab.runtime;

import dev.ratelab.limiter.Limiter;

/**
 * A policy's only rule, where it meets every request and awaits no response. Its limiter can then be asked directly.
 *
 * @param keyMask all ones for a key to each client, or 0 for one key to all
 */
public record LoneRule(Limiter limiter, int keyMask) {
    public int key(int client) {
        return client & keyMask;
    }
}
