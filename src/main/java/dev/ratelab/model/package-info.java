/** Values that all packages use: rates, durations, numbers, outcomes and input limits. Time is in whole nanoseconds. */
package dev.ratelab.model;
