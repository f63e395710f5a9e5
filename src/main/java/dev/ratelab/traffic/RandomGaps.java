package dev.ratelab.traffic;

import dev.ratelab.model.Dice;
import dev.ratelab.model.Exact;
import java.util.function.ToDoubleFunction;

/** Independent gaps, each a draw with a mean of 1 times the rate's mean gap. */
record RandomGaps(double meanGapNanos, ToDoubleFunction<Dice> draw) implements Arrivals.Schedule {
    @Override
    public long next(Arrivals.Position at, Dice dice) {
        // The fraction of a nanosecond is carried, so that high rates keep their mean.
        double gapNanos = at.volume + draw.applyAsDouble(dice) * meanGapNanos;
        long wholeNanos = (long) gapNanos;
        at.volume = gapNanos - wholeNanos;
        at.nanos = Exact.plus(at.nanos, wholeNanos);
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
