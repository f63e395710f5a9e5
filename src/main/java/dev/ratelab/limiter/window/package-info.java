/**
 * The algorithms that count cost in a length of time: the fixed window, the sliding log, the sliding counter and
 * sliding segments. Products that count in the same ways extend the limiters here.
 */
package dev.ratelab.limiter.window;
