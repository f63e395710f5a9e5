/**
 * The Tune view: a form for the question on the left, the map in the middle, and cards with the answer on the right.
 * Each of the three has a view model, and TuneViewModel runs the tuner in the background.
 */
package dev.ratelab.gui.tune;
