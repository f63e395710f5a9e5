/**
 * Controls and helpers that several views use, and the loading of FXML.
 */
package dev.ratelab.gui.controls;
