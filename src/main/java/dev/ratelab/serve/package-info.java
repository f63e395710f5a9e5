/**
 * Puts a policy in front of real HTTP requests. Jetty receives them, and a decider answers them on the wall clock, with
 * its state in memory or in Redis. Each request is also added to a journal, from which another thread draws the lanes
 * and writes the log, so that neither of these delays an answer.
 */
package dev.ratelab.serve;
