package dev.ratelab.analysis.tune.trial;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Progress;
import dev.ratelab.model.field.Spec;

/** Measures settings of the tuned rule on one traffic, with the clock shifted to one phase. Threads share it. */
sealed interface Evaluator permits WholeRuns, KeyRuns {
    Figures measure(Spec<Algorithm> limiter, long shiftNanos, Progress progress);

    /** The smallest capacity that has room for every request. The limiter comes from {@link Capacities#unlimited}. */
    long leastCapacity(Spec<Algorithm> unlimited, long shiftNanos, Progress progress);
}
