package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.Textbook;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.bucket.Gcra;
import dev.ratelab.limiter.bucket.LeakyBucket;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Spec;
import java.util.Arrays;
import java.util.Optional;

/**
 * Smooth buckets of one rate and many capacities, which meet each request side by side. One bucket's decisions each wait
 * for the last and cannot be predicted; a row of them has neither problem, and is some ten times as fast a bucket.
 * Levels are in the ticks that the real limiter counts in, and tests hold the two equal.
 */
final class BucketRow {
    private final long ticksPerNano;
    private final long ticksPerUnit;
    private final long[] capacityTicks;
    private final long[] levelTicks;

    /** By bucket: the requests that it has refused. */
    final long[] refused;

    private BucketRow(Rate.Fraction rate, long[] capacities) {
        ticksPerNano = rate.count();
        ticksPerUnit = rate.nanos();
        capacityTicks = Arrays.stream(capacities)
                .map(capacity -> capacity * ticksPerUnit)
                .toArray();
        levelTicks = new long[capacities.length];
        refused = new long[capacities.length];
    }

    /** A row with these ascending capacities, if the limiter is a smooth bucket whose ticks fit a long. */
    static Optional<BucketRow> of(Spec<Algorithm> limiter, long[] capacities, RequestsByKey requests) {
        Algorithm type = limiter.type();
        boolean bucket = type instanceof TokenBucket || type instanceof LeakyBucket || type instanceof Gcra;
        return type.stated(limiter.settings())
                .map(Rate::fraction)
                .filter(rate -> bucket
                        && Textbook.forgets(limiter)
                        && ExactMath.mulDiv(capacities[capacities.length - 1] + requests.largestCost, rate.nanos(), 1)
                                < Long.MAX_VALUE
                        && ExactMath.mulDiv(requests.endNanos, rate.count(), 1) < Long.MAX_VALUE)
                .map(rate -> new BucketRow(rate, capacities));
    }

    /** Offers these requests of one key to the first so many buckets, which begin with all their room. */
    void offer(RequestsByKey requests, int from, int to, int buckets) {
        Arrays.fill(levelTicks, 0, buckets, 0);
        long lastNanos = requests.timeNanos[from];
        for (int i = from; i < to; i++) {
            long drained = (requests.timeNanos[i] - lastNanos) * ticksPerNano;
            long added = requests.cost[i] * ticksPerUnit;
            lastNanos = requests.timeNanos[i];
            for (int bucket = 0; bucket < buckets; bucket++) {
                long level = levelTicks[bucket] - drained;
                level &= (level >>> 63) - 1;
                long full = (capacityTicks[bucket] - level - added) >>> 63;
                levelTicks[bucket] = level + (added & (full - 1));
                refused[bucket] += full;
            }
        }
    }
}
