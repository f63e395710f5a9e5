package dev.ratelab.analysis.tune.trial;

import dev.ratelab.limiter.Shape;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Rate;
import java.util.Arrays;
import java.util.Optional;

/**
 * Smooth buckets with one rate and many capacities, which decide each request side by side.
 *
 * <p>In a single bucket each decision waits for the previous one, and the processor cannot predict it. A row has
 * neither problem, and is about ten times as fast for each bucket. Levels are in the same ticks as in the real limiter,
 * and tests check that the two agree.
 */
final class BucketRow {
    private final long ticksPerNano;
    private final long ticksPerUnit;
    private final long[] capacityTicks;
    private final long[] levelTicks;

    /** How many requests each bucket has rejected. */
    final long[] rejected;

    private BucketRow(Rate.Fraction rate, long[] capacities) {
        ticksPerNano = rate.count();
        ticksPerUnit = rate.nanos();
        capacityTicks = Arrays.stream(capacities)
                .map(capacity -> capacity * ticksPerUnit)
                .toArray();
        levelTicks = new long[capacities.length];
        rejected = new long[capacities.length];
    }

    /** A row with these ascending capacities, if the shape is a smooth bucket whose ticks fit in a long. */
    static Optional<BucketRow> of(Shape shape, long[] capacities, RequestsByKey requests) {
        long mostUnits = capacities[capacities.length - 1] + requests.largestCost;
        return shape.stated()
                .map(Rate::fraction)
                .filter(rate -> shape instanceof Shape.Bucket
                        && shape.forgets()
                        && ExactMath.mulDiv(mostUnits, rate.nanos(), 1) < Long.MAX_VALUE
                        && ExactMath.mulDiv(requests.endNanos, rate.count(), 1) < Long.MAX_VALUE)
                .map(rate -> new BucketRow(rate, capacities));
    }

    /** Offers these requests of one key to the smallest {@code buckets} buckets, which start with all their room. */
    void offer(RequestsByKey requests, int from, int to, int buckets) {
        Arrays.fill(levelTicks, 0, buckets, 0);
        long lastNanos = requests.timeNanos[from];
        for (int i = from; i < to; i++) {
            long drained = (requests.timeNanos[i] - lastNanos) * ticksPerNano;
            long added = requests.cost[i] * ticksPerUnit;
            lastNanos = requests.timeNanos[i];
            for (int bucket = 0; bucket < buckets; bucket++) {
                // The sign bits stand in for branches: the level stops at zero, and a full bucket adds nothing.
                long level = levelTicks[bucket] - drained;
                level &= (level >>> 63) - 1;
                long full = (capacityTicks[bucket] - level - added) >>> 63;
                levelTicks[bucket] = level + (added & (full - 1));
                rejected[bucket] += full;
            }
        }
    }
}
