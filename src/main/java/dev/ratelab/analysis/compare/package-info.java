/** Compares policies with each other, and with an exact sliding log, on the same traffic. */
package dev.ratelab.analysis.compare;
