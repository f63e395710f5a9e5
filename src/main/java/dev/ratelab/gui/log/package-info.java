/** The preview in which a log is looked at, filtered and then put in the scenario. */
package dev.ratelab.gui.log;
