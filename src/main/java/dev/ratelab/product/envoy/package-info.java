/** Envoy's local rate limit filter: an export to its configuration. */
package dev.ratelab.product.envoy;
