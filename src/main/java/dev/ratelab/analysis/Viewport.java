package dev.ratelab.analysis;

import dev.ratelab.analysis.replay.Recording;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputLimits;
import dev.ratelab.traffic.Traffic;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The stretch of time that is on screen, and how many columns it is drawn in. */
public record Viewport(long fromNanos, long toNanos, int columns) {
    private static final String ROUND_STEPS = """
    1ns 2ns 5ns 10ns 20ns 50ns 100ns 200ns 500ns 1us 2us 5us 10us 20us 50us 100us 200us 500us
    1ms 2ms 5ms 10ms 20ms 50ms 100ms 200ms 500ms 1s 2s 5s 10s 15s 30s 1m 2m 5m 10m 15m 30m
    1h 2h 3h 6h 12h 1d 2d 5d 10d 30d 60d 100d 200d 365d 730d""";
    private static final long[] ROUND_NANOS =
            Stream.of(ROUND_STEPS.split("\\s")).mapToLong(Durations::parse).toArray();

    /** The whole run. A run without a stated duration gets a margin, so that its last request is not on the edge. */
    public static Viewport whole(Traffic traffic, List<Recording> recordings, int columns) {
        long endNanos = recordings.stream()
                .mapToLong(recording -> recording.summary().durationNanos())
                .reduce(traffic.endNanos(), Math::max);
        boolean stated = traffic.recipe().durationNanos().isPresent();
        return new Viewport(0, stated ? endNanos : Math.max(Durations.SECOND, endNanos + endNanos / 25), columns);
    }

    public long lengthNanos() {
        return toNanos - fromNanos;
    }

    /** Whether the instant is on screen. The right edge is not. */
    public boolean contains(long nanos) {
        return nanos >= fromNanos && nanos < toNanos;
    }

    /** From 0 at the left edge to 1 at the right. */
    public double fraction(long nanos) {
        return (double) (nanos - fromNanos) / lengthNanos();
    }

    public long nanosAt(double fraction) {
        return fromNanos + (long) (fraction * lengthNanos());
    }

    /** The shortest round duration that is at least this many columns wide. */
    public long roundStepNanos(double leastColumns) {
        double least = leastColumns * lengthNanos() / columns;
        return Arrays.stream(ROUND_NANOS)
                .filter(nanos -> nanos >= least)
                .findFirst()
                .orElse(InputLimits.SIMULATED_NANOS);
    }
}
