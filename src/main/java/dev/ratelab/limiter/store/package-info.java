/**
 * Limiters whose state is in a store that several nodes share, with the faults that this brings: slow round trips,
 * outages, clocks that differ, and updates that are not atomic.
 */
package dev.ratelab.limiter.store;
