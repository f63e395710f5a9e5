/**
 * Answers questions about runs, for both front ends. Each analysis watches a simulation or replays it from a checkpoint,
 * so none has to store the requests.
 */
package dev.ratelab.analysis;
