/** Spring Cloud Gateway's request rate limiter: an export to its route configuration. */
package dev.ratelab.product.springgateway;
