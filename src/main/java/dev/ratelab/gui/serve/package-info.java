/** The Serve view. It starts and stops a server, keeps it serving what the cards say, and draws the real requests. */
package dev.ratelab.gui.serve;
