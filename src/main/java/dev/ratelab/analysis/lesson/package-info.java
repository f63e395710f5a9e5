/** Lessons: a scenario with a prediction to make, steps to read, and goals that are checked against each run. */
package dev.ratelab.analysis.lesson;
