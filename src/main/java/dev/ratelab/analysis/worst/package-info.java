/**
 * Finds the most that one key can get served in a span, and a witness: traffic that achieves it. A front end asks
 * through a WorstCaseQuery. The search sends greedy traffic to the real limiters from a few well-chosen starts, and
 * every figure is then measured by simulating its witness.
 */
package dev.ratelab.analysis.worst;
