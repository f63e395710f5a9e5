/**
 * Reads access logs. {@link dev.ratelab.log.Logs} is the way in. A file goes through the packages below this one:
 * {@code format} finds out how it is written, {@code records} splits its text into cells, {@code values} reads times
 * and numbers, and {@code rows} stores a row for each request. This package then filters the rows and describes them.
 */
package dev.ratelab.log;
