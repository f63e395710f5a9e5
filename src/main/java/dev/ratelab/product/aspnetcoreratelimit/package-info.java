/**
 * The AspNetCoreRateLimit library: an export to its sections of appsettings.json, and an import from them. Its
 * limiter is a fixed window that starts at a key's first request.
 */
package dev.ratelab.product.aspnetcoreratelimit;
