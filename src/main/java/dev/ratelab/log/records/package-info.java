/**
 * Turns the bytes of a file into lines, and lines into records with named cells. It knows how formats are written,
 * but not what their columns mean. A cell is a range of bytes, so that reading a line makes no strings.
 */
package dev.ratelab.log.records;
