/** Addresses, headers and paths, which logs, simulations and live requests all spell and compare in the same way. */
package dev.ratelab.model.net;
