/**
 * Finds the tightest setting of a rule that meets a user's goals. A front end turns a TuningQuery into a Study, and
 * gives it to the Tuner. This package also has what is reported beside the answer: losses that other rules cause, the
 * clients that decide the answer, a comparison of algorithms, and a load ramp for the backend.
 */
package dev.ratelab.analysis.tune;
