/**
 * What every rate limiter has in common. An {@link dev.ratelab.limiter.Algorithm} declares its parameters and its
 * shape, and creates a {@link dev.ratelab.limiter.Limiter}, which decides requests for all the keys of one rule. A
 * limiter has no clock and no lock: its caller passes the time. The textbook algorithms are in the packages below
 * this one, and each product has its own in its package.
 */
package dev.ratelab.limiter;
