/**
 * One policy at work. PolicyRuntime is the only place where rules are checked and charged, queues move and changes
 * apply. It has no clock: a Driver gives it the time. A simulation drives it directly, and a server drives it through
 * LiveRuntime.
 */
package dev.ratelab.runtime;
