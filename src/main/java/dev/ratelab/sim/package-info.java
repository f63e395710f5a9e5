/**
 * A scenario, and the driver that runs it on a virtual clock: the event loop, retries, closed-loop users and the
 * backend. A Simulation can stop and be copied at any point, and an Observer watches it.
 */
package dev.ratelab.sim;
