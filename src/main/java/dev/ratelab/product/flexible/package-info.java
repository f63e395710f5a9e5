/** rate-limiter-flexible: an export to JavaScript. Its limiter is a window that opens at a key's first request. */
package dev.ratelab.product.flexible;
