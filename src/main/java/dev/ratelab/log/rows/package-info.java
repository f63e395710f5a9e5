/**
 * Makes a row of each record that is a request, and stores the rows by column in time order. It counts whatever it
 * leaves out or assumes.
 */
package dev.ratelab.log.rows;
