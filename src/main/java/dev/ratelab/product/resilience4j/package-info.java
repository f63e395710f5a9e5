/**
 * Resilience4j's RateLimiter: a limiter with its cycles and reservations, an export to Java, and imports from Java
 * and from Spring Boot's settings.
 */
package dev.ratelab.product.resilience4j;
