/**
 * Opening and saving the scenario, the system's file dialogs, and recovering unsaved work after a crash.
 */
package dev.ratelab.gui.files;
