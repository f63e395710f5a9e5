/**
 * Addresses, headers and paths. Logs, simulations and live requests all use these, so that they spell and compare
 * them in the same way.
 */
package dev.ratelab.model.net;
