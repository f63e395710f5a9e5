package dev.ratelab.traffic.pattern;

import dev.ratelab.model.ExactMath;
import dev.ratelab.model.RandomStream;
import java.util.function.ToDoubleFunction;

/** Independent random gaps. Each is the mean gap times a draw whose mean is 1. */
record RandomGaps(double meanGapNanos, ToDoubleFunction<RandomStream> draw) implements Arrivals.Schedule {
    private static final int FRACTION_BITS = 31;

    @Override
    public long next(Arrivals.Position at, RandomStream random) {
        // The fraction of a nanosecond is carried, so that high rates keep their mean.
        // It is an integer, because a floating-point carry would make each draw wait for the last.
        double gapNanos = draw.applyAsDouble(random) * meanGapNanos;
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

    @Override
    public void skipTo(Arrivals.Position at, long nanos, double shareToWait) {
        at.nanos = nanos;
    }
}
