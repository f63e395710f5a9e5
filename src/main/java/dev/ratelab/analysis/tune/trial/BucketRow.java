package dev.ratelab.analysis.tune.trial;

import dev.ratelab.limiter.Shape;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Rate;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Smooth buckets with one rate and many capacities, which decide each request side by side.
 *
 * <p>In a single bucket each decision waits for the previous one, and the processor cannot predict it. A row has
 * neither problem, and is about ten times as fast for each bucket. Levels are in the same ticks as in the real limiter,
 * and tests check that the two agree.
 */
final class BucketRow {
    private final RequestsByKey requests;
    private final Rate.Fraction rate;
    private final long[] capacities;
    private final long[] capacityTicks;
    private final long[] levelTicks;
    private final long[] rejected;
    private final LossCounts[] losses;

    private BucketRow(Rate.Fraction rate, long[] capacities, RequestsByKey requests) {
        this.requests = requests;
        this.rate = rate;
        this.capacities = capacities;
        capacityTicks =
                LongStream.of(capacities).map(each -> each * rate.nanos()).toArray();
        levelTicks = new long[capacities.length];
        rejected = new long[capacities.length];
        losses = Stream.generate(LossCounts::new).limit(capacities.length).toArray(LossCounts[]::new);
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
                .map(rate -> new BucketRow(rate, capacities, requests));
    }

    /** The figures of each bucket. All requests of a key must come from one client and be of one kind. */
    List<Figures> measure(List<KeyRuns.BusyPeriod> periods) {
        for (KeyRuns.BusyPeriod period : periods) {
            int tooSmall = 0;
            while (tooSmall < capacities.length && capacities[tooSmall] < period.need()) {
                tooSmall++;
            }
            if (tooSmall > 0) {
                offer(period.from(), period.to(), tooSmall);
            }
        }
        return Stream.of(losses).map(each -> each.figures(requests.sent)).toList();
    }

    /** Offers a busy period to the smallest buckets. Each is too small for it, and so rejects something. */
    private void offer(int from, int to, int buckets) {
        long lastNanos = requests.timeNanos[from];
        for (int i = from; i < to; i++) {
            long drained = (requests.timeNanos[i] - lastNanos) * rate.count();
            long added = requests.cost[i] * rate.nanos();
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
        for (int bucket = 0; bucket < buckets; bucket++) {
            losses[bucket].add(requests.client[from], requests.kind[from], rejected[bucket]);
            rejected[bucket] = 0;
            levelTicks[bucket] = 0;
        }
    }
}
