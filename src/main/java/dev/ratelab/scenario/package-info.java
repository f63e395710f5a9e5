/**
 * Reads and writes scenario, policy and lesson files, and keeps their comments. The JSON Schema and the reference
 * page come from the same declared fields as the files.
 */
package dev.ratelab.scenario;
