/** Draws the lanes: decisions, state, limits, changes, totals and the time axis. */
package dev.ratelab.chart.lane;
