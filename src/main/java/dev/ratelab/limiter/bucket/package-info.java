/**
 * The algorithms whose room comes back at a steady rate: the token bucket, the leaky bucket and GCRA. All three keep
 * one quantity that drains, in exact integers. Only a token bucket that refills in batches works differently.
 */
package dev.ratelab.limiter.bucket;
