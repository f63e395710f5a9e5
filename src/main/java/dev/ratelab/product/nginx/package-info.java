/**
 * nginx's limit_req and limit_conn: a limiter with nginx's arithmetic, an export, and an import that follows
 * locations, maps and includes.
 */
package dev.ratelab.product.nginx;
