/**
 * Bucket4j: an export to Java. Its limiter is the textbook token bucket, which menus also list under this name.
 */
package dev.ratelab.product.bucket4j;
