/**
 * rate-limiter-flexible: an export to JavaScript. Its limiter is a fixed window that starts at a key's first request.
 */
package dev.ratelab.product.flexible;
