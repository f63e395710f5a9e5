/**
 * Figures. A {@link dev.ratelab.chart.Drawing} draws with a {@link dev.ratelab.chart.Pen}, so the same code draws in the
 * window, into a PNG and as SVG. This package holds what all figures share.
 */
package dev.ratelab.chart;
