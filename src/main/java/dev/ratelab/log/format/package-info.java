/**
 * Finds out which format a file has, and which of its columns holds the time, the client, the path and so on. The
 * names of the columns are data, in {@code columns.txt}.
 */
package dev.ratelab.log.format;
