/**
 * Reads and saves files, and holds the settings for JSON and CSV. A save replaces a file in one step, and every
 * error names the file and the cause.
 */
package dev.ratelab.io;
