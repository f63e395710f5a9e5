/**
 * Turns results into tables, text, JSON and CSV. The command line and the window show the same tables. Text for
 * people is in their language, and JSON and CSV are always in English.
 */
package dev.ratelab.report;
