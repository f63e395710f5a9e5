/**
 * Reads the times and numbers in cells, in the spellings that servers and spreadsheets use. If a value can be read
 * in two ways, other values of the file decide, or else the user is asked.
 */
package dev.ratelab.log.values;
