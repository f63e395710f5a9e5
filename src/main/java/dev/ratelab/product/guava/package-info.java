/** Guava's RateLimiter: a limiter that lets a request borrow from the future as Guava does, and an export to Java. */
package dev.ratelab.product.guava;
