package dev.ratelab.limiter;

import java.util.Map;

/**
 * How the script that keeps limits in Redis runs an algorithm whose {@link Shape} does not say enough.
 *
 * @param kind the name of a limiter in that script
 * @param arguments its arguments by name, with times in microseconds unless the name says otherwise
 */
public record StoreScript(String kind, Map<String, Object> arguments) {}
