package dev.ratelab.limiter.window;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Cuts the window into clock segments and keeps a count for each. A request is forgotten when its whole segment leaves,
 * which is up to one segment sooner than a sliding log would forget it.
 */
public record SlidingSegments() implements Windowed {
    public static final Param<Long> SEGMENTS = Param.required(
            "segments",
            new Kind.Count(1, 1_000_000),
            "5",
            Message.of("limiter.window.fields.slidingSegmentsSegmentsHelp"));
    public static final int MOST_BARS = 20;

    @Override
    public String type() {
        return "sliding-segments";
    }

    @Override
    public Message title() {
        return Message.of("limiter.window.fields.slidingSegmentsTitle");
    }

    @Override
    public Message summary() {
        return Message.of("limiter.window.fields.slidingSegmentsSummary");
    }

    @Override
    public List<Param<?>> params() {
        return List.of(LIMIT, WINDOW, SEGMENTS);
    }

    @Override
    public void check(Settings settings) {
        if (settings.get(SEGMENTS) > settings.get(WINDOW)) {
            throw new InputException("this many segments would each be shorter than a nanosecond");
        }
    }

    @Override
    public boolean approximatesLog() {
        return true;
    }

    @Override
    public Shape shape(Settings settings) {
        return new Shape.Window(
                settings.get(LIMIT),
                settings.get(WINDOW),
                Shape.Fit.EXACT,
                Shape.Counting.CLOCK_SEGMENTS,
                settings.get(SEGMENTS),
                false,
                0,
                0);
    }

    @Override
    public Optional<Param<Long>> capacityParam() {
        return Optional.of(LIMIT);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new Segments(settings, context);
    }

    private static final class Segments extends ExpiringCounts {
        private final long segments;
        private final ClockGrid grid;

        Segments(Settings settings, Context context) {
            super(settings, context);
            segments = settings.get(SEGMENTS);
            grid = ClockGrid.of(windowNanos, context);
        }

        /** The first nanosecond of the segment this many after the current one. A segment need not be whole nanoseconds long. */
        private long segmentStart(long nowNanos, long ahead) {
            long windowStart = grid.endAfter(nowNanos) - windowNanos;
            long index = ExactMath.mulDiv(nowNanos - windowStart, segments, windowNanos);
            return windowStart + ExactMath.mulDivUp(index + ahead, windowNanos, segments);
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            count(key, nowNanos, cost, segmentStart(nowNanos, segments), true);
            return 0;
        }

        @Override
        public long nextEdgeNanos(int key, long nowNanos) {
            return segmentStart(nowNanos, 1);
        }

        @Override
        public long storedNumbers(int key) {
            return segments + 1;
        }

        @Override
        public Mechanism mechanism(int key, long nowNanos) {
            long bars = Math.min(segments, MOST_BARS);
            List<Long> counts = new ArrayList<>();
            for (long bar = 0; bar < bars; bar++) {
                counts.add(expiringBetween(
                        key,
                        segmentStart(nowNanos, bar * segments / bars),
                        segmentStart(nowNanos, (bar + 1) * segments / bars)));
            }
            long start = segmentStart(nowNanos, 0);
            double elapsed = bars < segments ? 1 : (double) (nowNanos - start) / (segmentStart(nowNanos, 1) - start);
            return new Mechanism.Segments(counts, elapsed, used(key, nowNanos), limit);
        }

        @Override
        public void explain(int key, long nowNanos, long cost, Calculation working) {
            working.addTime("This segment ends at", nextEdgeNanos(key, nowNanos));
            explainCount("Counted in " + Words.count(segments, "segment"), key, nowNanos, cost, working);
        }
    }
}
