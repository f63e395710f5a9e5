/**
 * Limits that are kept in Redis: the common counter, log and token bucket scripts as limiters, and an export to a
 * Lua script.
 */
package dev.ratelab.product.redis;
