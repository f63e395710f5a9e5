/** Bucket4j: an export to Java, and a name in menus for its limiter, which is the textbook token bucket. */
package dev.ratelab.product.bucket4j;
