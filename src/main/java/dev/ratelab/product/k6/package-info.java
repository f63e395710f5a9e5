/** k6: an import that turns its options into traffic, and an export of a scenario's traffic as a load test. */
package dev.ratelab.product.k6;
