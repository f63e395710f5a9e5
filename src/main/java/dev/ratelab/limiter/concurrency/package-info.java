/**
 * The limit on requests that are in progress. It has no rate: room comes back when a response finishes.
 */
package dev.ratelab.limiter.concurrency;
