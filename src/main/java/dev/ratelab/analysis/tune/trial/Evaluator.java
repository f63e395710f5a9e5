package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.Textbook;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.bucket.LeakyBucket;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Spec;
import java.util.List;
import java.util.Optional;

/**
 * Runs settings of the tuned rule on one traffic, with the clock moved on by a given shift. Any number of threads may ask
 * at once.
 */
public sealed interface Evaluator permits WholeRuns, KeyRuns {
    /** A {@link Trial}'s values. */
    double[] measure(Spec<Algorithm> limiter, long shiftNanos, Progress progress);

    /** {@link #measure} without a shift, for each of several limiters. */
    default List<double[]> measureAll(List<Spec<Algorithm>> limiters, Progress progress) {
        return limiters.parallelStream()
                .map(limiter -> measure(limiter, 0, progress))
                .toList();
    }

    /** The smallest amount at which the rule has room for every request, for a limiter made by {@link #boundless}. */
    long leastAmount(Spec<Algorithm> boundless, long shiftNanos, Progress progress);

    /** False for a setting that is found to lose too much, in less time than measuring it would take. */
    default boolean promising(Spec<Algorithm> limiter, Progress progress) {
        return true;
    }

    /** Whether losses provably never grow as this limiter's amount does. */
    default boolean monotonic(Spec<Algorithm> limiter) {
        return false;
    }

    /** The same limiter with as much room as can be, if it is one whose room does not shape what it has counted. */
    static Optional<Spec<Algorithm>> boundless(Spec<Algorithm> limiter) {
        // A queue must drain within the simulated time.
        long most = Textbook.queues(limiter)
                ? (long) Math.min(
                        (double) InputLimits.COUNT,
                        limiter.settings().get(LeakyBucket.RATE).perNano() * InputLimits.SIMULATED_NANOS * 0.99)
                : InputLimits.COUNT;
        return Textbook.amount(limiter.type())
                .filter(amount -> most > 0 && !limiter.settings().has(TokenBucket.INITIAL))
                .map(amount -> limiter.with(limiter.settings().with(amount, most)));
    }

    /** A textbook limiter's capacity, burst or limit. */
    static long amount(Spec<Algorithm> limiter) {
        return limiter.settings().get(Textbook.amount(limiter.type()).orElseThrow());
    }
}
