/**
 * A log that has been read, in the form in which a source replays it, and the options that say how to read it. The
 * reading itself is in {@code dev.ratelab.log}.
 */
package dev.ratelab.traffic.replay;
