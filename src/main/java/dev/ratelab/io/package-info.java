/** Reads and saves files, JSON and CSV. A save replaces a file in one step, and errors name the file and the cause. */
package dev.ratelab.io;
