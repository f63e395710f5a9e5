/**
 * The values that every other package uses: rates, durations, numbers, outcomes and the limits on input. Time is
 * always in whole nanoseconds.
 */
package dev.ratelab.model;
