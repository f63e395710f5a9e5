package dev.ratelab.limiter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.field.Spec;
import dev.ratelab.testing.Pick;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Textbook limiters under random changes, against models that share no code with them and never carry anything over. */
class ChangeModelsTest {
    private static final int SEEDS = 60;
    private static final int STEPS = 120;
    private static final long WINDOW = 3 * Durations.SECOND;

    /** All these periods divide it, so a model that counts in such parts of a token loses nothing. */
    private static final long PARTS = 42 * Durations.SECOND;

    private static Limiter changed(@Nullable Limiter previous, String json, long nanos) {
        Spec<Algorithm> spec = TextbookSettings.parse(json);
        Limiter next = spec.type().create(spec.settings(), new Limiter.Context(1, 0));
        if (previous != null) {
            next.takeOver(previous, nanos);
        }
        return next;
    }

    /** The three buckets are one level that drains, so a change may also go from one of them to another. */
    @Test
    void aLevelCarriesOverAndDrainsAtEachRateInTurn() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Pick pick = new Pick(seed, false);
            Limiter limiter = null;
            long capacity = 0;
            long partsPerNano = 0;
            long level = 0;
            long nanos = 0;
            for (int step = 0; step < STEPS; step++) {
                if (limiter == null || pick.oneIn(8)) {
                    long count = pick.between(1, 5);
                    long seconds = Long.parseLong(pick.oneOf("1", "2", "3", "7"));
                    capacity = pick.between(1, 12);
                    partsPerNano = count * PARTS / (seconds * Durations.SECOND);
                    String json = pick.oneOf(
                            "{'type': 'token-bucket', 'capacity': %d, 'refill': '%d/%ds'}",
                            "{'type': 'gcra', 'burst': %d, 'rate': '%d/%ds'}",
                            "{'type': 'leaky-bucket', 'mode': 'meter', 'capacity': %d, 'rate': '%d/%ds'}");
                    limiter = changed(limiter, json.formatted(capacity, count, seconds), nanos);
                }
                long cost = pick.between(1, Math.min(3, capacity));
                long lacking = level + (cost - capacity) * PARTS;
                long waitNanos = lacking <= 0 ? 0 : (lacking + partsPerNano - 1) / partsPerNano;
                assertThat(limiter.remaining(0, nanos))
                        .as("seed %d", seed)
                        .isEqualTo(Math.max(0, capacity * PARTS - level) / PARTS);
                assertThat(limiter.waitNanos(0, nanos, cost))
                        .as("seed %d", seed)
                        .isEqualTo(waitNanos);
                assertThat(limiter.decide(0, nanos, cost)).isEqualTo(lacking <= 0 ? 0 : Outcome.REFUSED);
                level += lacking <= 0 ? cost * PARTS : 0;

                // In multiples of 840 ns, every level is one that each of these rates can hold exactly.
                long gapNanos = 840 * pick.between(0, 500_000);
                nanos += gapNanos;
                level = Math.max(0, level - gapNanos * partsPerNano);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"fixed-window", "sliding-log", "sliding-counter", "sliding-segments"})
    void aWindowCountsItsWholeHistoryAgainstTheLimitOfTheMoment(String type) {
        String segments = type.equals("sliding-segments") ? ", 'segments': 3" : "";
        for (int seed = 0; seed < SEEDS; seed++) {
            Pick pick = new Pick(seed, false);
            List<Long> served = new ArrayList<>();
            Limiter limiter = null;
            long limit = 0;
            long nanos = 0;
            for (int step = 0; step < STEPS; step++) {
                if (limiter == null || pick.oneIn(8)) {
                    limit = pick.between(1, 20);
                    String json = "{'type': '%s', 'limit': %d, 'window': '3s'%s}".formatted(type, limit, segments);
                    limiter = changed(limiter, json, nanos);
                }
                long room = Math.max(0, limit - counted(type, served, nanos));
                int cost = (int) pick.between(1, 3);
                assertThat(limiter.remaining(0, nanos)).as("seed %d", seed).isEqualTo(room);
                assertThat(limiter.decide(0, nanos, cost)).isEqualTo(cost <= room ? 0 : Outcome.REFUSED);
                served.addAll(Collections.nCopies(cost <= room ? cost : 0, nanos));
                nanos += pick.between(0, 4) * 100 * Durations.MILLISECOND;
            }
        }
    }

    private static long counted(String type, List<Long> served, long nanos) {
        LongUnaryOperator since =
                from -> served.stream().filter(time -> time >= from).count();
        long start = nanos - nanos % WINDOW;
        long current = since.applyAsLong(start);
        return switch (type) {
            case "fixed-window" -> current;
            case "sliding-log" -> since.applyAsLong(nanos - WINDOW + 1);
            case "sliding-segments" -> since.applyAsLong((nanos / Durations.SECOND - 2) * Durations.SECOND);
            default -> current + (since.applyAsLong(start - WINDOW) - current) * (start + WINDOW - nanos) / WINDOW;
        };
    }

    @Test
    void anIntervalBucketKeepsItsMissingTokensAndTheTimesOfItsRefills() {
        String json = "{'type': 'token-bucket', 'capacity': %d, 'refill': '%d/s', 'refillMode': 'interval'}";
        for (int seed = 0; seed < SEEDS; seed++) {
            Pick pick = new Pick(seed, false);
            Limiter limiter = null;
            long capacity = 0;
            long batch = 0;
            long missing = 0;
            for (int tenths = 0; tenths < STEPS; tenths++) {
                long nanos = (3 + tenths) * 100L * Durations.MILLISECOND;
                missing = tenths % 10 == 0 ? Math.max(0, missing - batch) : missing;
                if (limiter == null || pick.oneIn(8)) {
                    capacity = pick.between(1, 20);
                    batch = pick.between(1, 9);
                    limiter = changed(limiter, json.formatted(capacity, batch), nanos);
                }
                assertThat(limiter.remaining(0, nanos)).as("seed %d", seed).isEqualTo(Math.max(0, capacity - missing));
                missing += limiter.decide(0, nanos, 1) == 0 ? 1 : 0;
            }
        }
    }
}
