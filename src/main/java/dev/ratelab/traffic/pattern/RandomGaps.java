package dev.ratelab.traffic.pattern;

import dev.ratelab.model.ExactMath;
import dev.ratelab.model.RandomStream;
import java.util.function.ToDoubleFunction;

/** Independent gaps, each a draw with a mean of 1 times the rate's mean gap. */
record RandomGaps(double meanGapNanos, ToDoubleFunction<RandomStream> draw) implements Arrivals.Schedule {
    private static final int FRACTION_BITS = 31;

    @Override
    public long next(Arrivals.Position at, RandomStream dice) {
        // The fraction of a nanosecond is carried, so that high rates keep their mean.
        // It is an integer, because a floating-point carry would make each draw wait for the last.
        double gapNanos = draw.applyAsDouble(dice) * meanGapNanos;
        if (gapNanos < Integer.MAX_VALUE) {
            long parts = at.step + (long) (gapNanos * (1L << FRACTION_BITS));
            at.step = parts & ((1L << FRACTION_BITS) - 1);
            at.nanos = ExactMath.plus(at.nanos, parts >> FRACTION_BITS);
        } else {
            at.nanos = ExactMath.plus(at.nanos, (long) gapNanos);
        }
        return at.nanos;
    }

    @Override
    public double expected(long untilNanos) {
        return untilNanos / meanGapNanos;
    }

    @Override
    public boolean random() {
        return true;
    }
}
