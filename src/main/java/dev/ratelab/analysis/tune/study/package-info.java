/**
 * What the tuner is asked: the rule, the parameters to vary with their ranges, and the goals. Nothing here runs
 * traffic.
 */
package dev.ratelab.analysis.tune.study;
