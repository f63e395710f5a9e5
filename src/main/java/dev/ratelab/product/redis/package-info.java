/** Limits kept in Redis: the common counter, log and token bucket scripts as limiters, and an export to Lua. */
package dev.ratelab.product.redis;
