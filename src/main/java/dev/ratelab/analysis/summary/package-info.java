/** Adds up a whole run: its outcomes, peaks, waits, alerts and expectations. */
package dev.ratelab.analysis.summary;
