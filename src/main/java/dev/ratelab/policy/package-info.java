/**
 * A policy as its file describes it: rules, what they match, how they make keys, the cluster and the response headers.
 * Everything here is immutable. The runtime package puts a policy to work.
 */
package dev.ratelab.policy;
