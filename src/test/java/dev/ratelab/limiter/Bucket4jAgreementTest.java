package dev.ratelab.limiter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Settings;
import dev.ratelab.testing.Pick;
import dev.ratelab.testing.VirtualClock;
import dev.ratelab.traffic.Traffic;
import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.BandwidthBuilder;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.ConsumptionProbe;
import java.time.Duration;
import java.util.List;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

/** The token bucket against the real Bucket4j, which makes each key's bucket at its first request. */
class Bucket4jAgreementTest {
    enum Refill {
        GREEDY,
        INTERVAL,
        ALIGNED
    }

    @Property(seed = "1", tries = 1500)
    void decidesAsBucket4jDoes(
            @ForAll @IntRange(min = 1, max = 12) int capacity,
            @ForAll @IntRange(max = 20) int initial,
            @ForAll @IntRange(min = 1, max = 15) int count,
            @ForAll @IntRange(min = 1, max = 3000) int periodMillis,
            @ForAll Refill refill,
            @ForAll @IntRange(max = 5000) int firstRefillMillis,
            @ForAll @Size(min = 1, max = 60) List<@IntRange(max = 900) Integer> gapsMillis,
            @ForAll long seed) {
        // Bucket4j credits a new aligned bucket with refills from before it existed; here a key starts with initial.
        Assume.that(refill != Refill.ALIGNED || initial >= capacity || gapsMillis.get(0) < firstRefillMillis);
        Settings settings = Settings.NONE
                .with(TokenBucket.CAPACITY, (long) capacity)
                .with(TokenBucket.INITIAL, (long) initial)
                .with(TokenBucket.REFILL, Rate.of(count, periodMillis * Durations.MILLISECOND))
                .with(
                        TokenBucket.REFILL_MODE,
                        refill == Refill.GREEDY ? TokenBucket.RefillMode.SMOOTH : TokenBucket.RefillMode.INTERVAL);
        if (refill == Refill.ALIGNED) {
            settings = settings.with(TokenBucket.FIRST_REFILL, firstRefillMillis * Durations.MILLISECOND);
        }
        long startEpochNanos = Traffic.epochNanos(Traffic.DEFAULT_START);
        Limiter limiter = new TokenBucket().create(settings, new Limiter.Context(1, startEpochNanos));

        BandwidthBuilder.BandwidthBuilderRefillStage sized = Bandwidth.builder().capacity(capacity);
        Duration period = Duration.ofMillis(periodMillis);
        BandwidthBuilder.BandwidthBuilderBuildStage limit = switch (refill) {
            case GREEDY -> sized.refillGreedy(count, period);
            case INTERVAL -> sized.refillIntervally(count, period);
            case ALIGNED ->
                sized.refillIntervallyAligned(count, period, Traffic.DEFAULT_START.plusMillis(firstRefillMillis));
        };
        VirtualClock clock = new VirtualClock();
        clock.nowNanos = startEpochNanos + gapsMillis.get(0) * Durations.MILLISECOND;
        Bucket bucket = clock.bucket(limit.initialTokens(initial).build());

        Pick pick = new Pick(seed, false);
        long nanos = 0;
        for (int gap : gapsMillis) {
            nanos += gap * Durations.MILLISECOND;
            clock.nowNanos = startEpochNanos + nanos;
            long cost = pick.oneIn(3) ? pick.between(1, capacity + 2L) : 1;
            ConsumptionProbe probe = bucket.tryConsumeAndReturnRemaining(cost);
            assertThat(limiter.decide(0, nanos, cost) == 0)
                    .as("passes at %d ns", nanos)
                    .isEqualTo(probe.isConsumed());
            assertThat(limiter.remaining(0, nanos)).as("left at %d ns", nanos).isEqualTo(probe.getRemainingTokens());
        }
    }
}
