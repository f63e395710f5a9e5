package dev.ratelab.testing;

import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.TimeMeter;
import io.github.bucket4j.local.SynchronizationStrategy;
import java.time.Duration;

/** A clock that is set by hand, and unsynchronised Bucket4j buckets that run on it. */
public final class VirtualClock implements TimeMeter {
    public long nowNanos;

    @Override
    public long currentTimeNanos() {
        return nowNanos;
    }

    @Override
    public boolean isWallClockBased() {
        return true;
    }

    public Bucket bucket(Bandwidth limit) {
        return Bucket.builder()
                .withCustomTimePrecision(this)
                .withSynchronizationStrategy(SynchronizationStrategy.NONE)
                .addLimit(limit)
                .build();
    }

    public Bucket bucket(long capacity, long refillPerSecond) {
        return bucket(Bandwidth.builder()
                .capacity(capacity)
                .refillGreedy(refillPerSecond, Duration.ofSeconds(1))
                .build());
    }
}
