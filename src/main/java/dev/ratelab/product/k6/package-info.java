/**
 * k6: an import that turns its options into traffic sources, and an export of a scenario's traffic as a load test.
 */
package dev.ratelab.product.k6;
