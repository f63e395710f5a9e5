/**
 * ASP.NET Core's rate-limiting middleware: its three limiters, which a timer refills, and an export to C#. It also
 * imports the RateLimiting section that applications define for themselves in appsettings.json.
 */
package dev.ratelab.product.aspnet;
