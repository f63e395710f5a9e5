package dev.ratelab.traffic.pattern;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.RandomStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;

/**
 * Groups of {@code size} requests, each spread evenly from its start. The spread is no longer than the gap to the next.
 *
 * @param starts when the nth group begins, or never
 * @param begunBefore how many groups begin before a time
 */
record Volleys(long size, long spreadNanos, LongUnaryOperator starts, LongUnaryOperator begunBefore, long endNanos)
        implements Arrivals.Schedule {
    static Volleys listed(List<Long> instants, long size, long spreadNanos) {
        long[] sorted = instants.stream().mapToLong(Long::longValue).sorted().toArray();
        return new Volleys(
                size,
                spreadNanos,
                n -> n < sorted.length ? sorted[(int) n] : Durations.NEVER,
                until -> Arrays.stream(sorted).filter(start -> start < until).count(),
                sorted[sorted.length - 1] + Math.max(1, spreadNanos));
    }

    @Override
    public long next(Arrivals.Position at, RandomStream dice) {
        return ExactMath.plus(
                starts.applyAsLong(at.count / size), ExactMath.mulDiv(at.count % size, spreadNanos, size));
    }

    @Override
    public double expected(long untilNanos) {
        return (double) size * begunBefore.applyAsLong(untilNanos);
    }
}
