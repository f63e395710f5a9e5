/**
 * Makes a scenario's requests. A {@link dev.ratelab.traffic.Source} is what a file says, and an emitter is a source that
 * is ready to run. {@link dev.ratelab.traffic.Traffic} holds the emitters and numbers their clients. A {@link
 * dev.ratelab.traffic.RequestStream} merges their requests by time, one block at a time, so a run of any length takes
 * the same memory.
 */
package dev.ratelab.traffic;
