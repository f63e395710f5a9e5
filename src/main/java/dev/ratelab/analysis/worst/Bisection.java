package dev.ratelab.analysis.worst;

import java.util.function.LongPredicate;

/** Finds where a test turns from true to false. */
final class Bisection {
    private Bisection() {}

    /** The last number that passes. The two ends are taken to pass and to fail, and are not tested. */
    static long lastPassing(long passing, long failing, LongPredicate test) {
        if (failing - passing <= 1) {
            return passing;
        }
        long middle = passing + (failing - passing) / 2;
        return test.test(middle) ? lastPassing(middle, failing, test) : lastPassing(passing, middle, test);
    }
}
