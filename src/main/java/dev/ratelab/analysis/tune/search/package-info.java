/**
 * Chooses which settings to try: the grid that the map shows, the search for the optimum, and the round setting that
 * is checked on unseen traffic. If no setting meets the goals, it names the goals that conflict.
 */
package dev.ratelab.analysis.tune.search;
