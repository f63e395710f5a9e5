/** Collects what a lane draws, from a replay or from a live run. */
package dev.ratelab.analysis.trace;
