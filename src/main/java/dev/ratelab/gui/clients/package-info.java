/**
 * The Clients view, a table of how one policy treated each client, address or path.
 */
package dev.ratelab.gui.clients;
