/**
 * Draws one key's state as a picture of its algorithm, such as a bucket or a window.
 */
package dev.ratelab.chart.mechanism;
