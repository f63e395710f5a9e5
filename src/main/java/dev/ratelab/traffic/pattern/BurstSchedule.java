package dev.ratelab.traffic.pattern;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.RandomStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;

/**
 * Bursts of {@code size} requests, each spread evenly from its start. The spread is no longer than the gap to the next.
 *
 * @param starts when the nth burst begins, or never
 * @param begunBefore how many bursts begin before a time
 */
record BurstSchedule(
        long size, long spreadNanos, LongUnaryOperator starts, LongUnaryOperator begunBefore, long endNanos)
        implements Arrivals.Schedule {
    static BurstSchedule listed(List<Long> instants, long size, long spreadNanos) {
        long[] sorted = instants.stream().mapToLong(Long::longValue).sorted().toArray();
        return new BurstSchedule(
                size,
                spreadNanos,
                n -> n < sorted.length ? sorted[(int) n] : Durations.NEVER,
                until -> Arrays.stream(sorted).filter(start -> start < until).count(),
                sorted[sorted.length - 1] + Math.max(1, spreadNanos));
    }

    @Override
    public long next(Arrivals.Position at, RandomStream random) {
        return ExactMath.plus(
                starts.applyAsLong(at.step + at.count / size), ExactMath.mulDiv(at.count % size, spreadNanos, size));
    }

    @Override
    public void skipTo(Arrivals.Position at, long nanos, double shareToWait) {
        long begun = begunBefore.applyAsLong(nanos);
        if (begun > 0) {
            // The last burst that has begun may still have requests to send.
            at.step = begun - 1;
            long sinceStartNanos = nanos - starts.applyAsLong(at.step);
            at.count = sinceStartNanos >= spreadNanos ? size : ExactMath.mulDivUp(sinceStartNanos, size, spreadNanos);
        }
    }

    @Override
    public double expected(long untilNanos) {
        return (double) size * begunBefore.applyAsLong(untilNanos);
    }
}
