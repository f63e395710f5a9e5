/**
 * The patterns that say when requests come. Each pattern declares its parameters and makes {@link
 * dev.ratelab.traffic.pattern.Arrivals} from them. Who sends a request, and what it costs, is up to the source.
 */
package dev.ratelab.traffic.pattern;
