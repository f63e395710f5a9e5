package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.WaitQueue;
import dev.ratelab.limiter.window.ExpiringCounts;
import dev.ratelab.limiter.window.SlidingSegments;
import dev.ratelab.model.Durations;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;

/** ASP.NET Core's sliding window. Each segment is rounded up to heartbeats, so 1 s in 3 segments lasts 1.2 s. */
public final class AspNetSlidingWindow extends AspNet {
    public static final Param<Long> SEGMENTS = Param.required(
            "segmentsPerWindow", SlidingSegments.SEGMENTS.kind(), "5", "product.aspnet.limiter.segments");
    private static final Param<?>[] PARAMS = {PERMIT_LIMIT, WINDOW, SEGMENTS, QUEUE_LIMIT, ORDER};

    public AspNetSlidingWindow() {
        super("aspnet-sliding-window", "product.aspnet.limiter.slide", "product.aspnet.limiter.slideSummary", PARAMS);
    }

    @Override
    public Shape.Window shape(Settings settings) {
        long limit = settings.get(PERMIT_LIMIT);
        return new Shape.Window(
                limit, settings.get(WINDOW), Shape.Fit.ROUGH, Shape.Counting.CYCLE_SEGMENTS, settings.get(SEGMENTS));
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new Segments(shape(settings), settings, context);
    }

    /** With one segment, this is also the state of an {@link AspNetFixedWindow}. */
    static final class Segments extends ExpiringCounts {
        private static final int WIDTH = 3;
        private static final int FIRST_END = 1; // The end of the key's first segment.
        private static final int DELETION = 2; // When its limiter is deleted unless a request comes, or 0 if new.

        private final long firstSegmentNanos;

        /** Every segment but the first runs from heartbeat to heartbeat. */
        private final long segmentNanos;

        private final WaitQueue queue;

        Segments(Shape.Window window, Settings settings, Context context) {
            super(window, context, WIDTH);
            long segmentTicks = window.lengthNanos() / window.segments() / TICK_NANOS;
            firstSegmentNanos = Math.max(1, segmentTicks * TICK_NANOS);
            segmentNanos = beatAtOrAfter(firstSegmentNanos);
            weighsCost = false;
            numbersPerKey = window.segments() + 2;
            queue = addQueue(settings.get(QUEUE_LIMIT), settings.get(ORDER) == Order.NEWEST_FIRST);
        }

        private boolean exists(int key, long nowNanos) {
            return nowNanos < cells[WIDTH * key + DELETION];
        }

        /** The end of the current segment. A key without a limiter is taken to begin now. */
        private long endNanos(int key, long nowNanos) {
            if (!exists(key, nowNanos)) {
                return beatAtOrAfter(nowNanos + firstSegmentNanos);
            }
            long firstEnd = cells[WIDTH * key + FIRST_END];
            return nowNanos < firstEnd ? firstEnd : nowNanos + segmentNanos - (nowNanos - firstEnd) % segmentNanos;
        }

        private void makeIfMissing(int key, long nowNanos) {
            if (!exists(key, nowNanos)) {
                cells[WIDTH * key + FIRST_END] = endNanos(key, nowNanos);
                cells[WIDTH * key + DELETION] = deletionNanos(nowNanos);
            }
        }

        @Override
        protected long expiryNanos(int key, long nowNanos) {
            return endNanos(key, nowNanos) + (window.segments() - 1) * segmentNanos;
        }

        @Override
        protected void count(int key, long nowNanos, long weight) {
            makeIfMissing(key, nowNanos);
            super.count(key, nowNanos, weight);
            cells[WIDTH * key + DELETION] = deletionNanos(expiryNanos(key, nowNanos));
        }

        @Override
        public long remaining(int key, long nowNanos) {
            return queue.holdsBack(key) ? 0 : super.remaining(key, nowNanos);
        }

        @Override
        public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
            // A limiter is made at the first request, whatever its outcome.
            makeIfMissing(key, nowNanos);
        }

        @Override
        public long nextEdgeNanos(int key, long nowNanos) {
            long end = endNanos(key, nowNanos);
            return exists(key, end) ? end : Durations.NEVER;
        }

        @Override
        public Mechanism mechanism(int key, long nowNanos) {
            long end = endNanos(key, nowNanos);
            long leftNanos = exists(key, nowNanos) ? Math.min(segmentNanos, end - nowNanos) : 0;
            double elapsed = 1 - (double) leftNanos / segmentNanos;
            return window.segments() == 1
                    ? new Mechanism.Counter(used(key, nowNanos), capacity, leftNanos, segmentNanos, false)
                    : segmentBars(key, nowNanos, ahead -> end - 1 + ahead * segmentNanos, elapsed);
        }

        @Override
        public void explain(int key, long nowNanos, long cost, Calculation calculation) {
            if (!exists(key, nowNanos)) {
                String state = hasState(key) ? "product.aspnet.limiter.newAfterIdle" : "product.aspnet.limiter.new";
                calculation.add("product.aspnet.limiter.limiter", Message.of(state));
            }
            String ends = window.segments() == 1 ? "limiter.step.windowEnds" : "limiter.step.segmentEnds";
            calculation.addTime(ends, endNanos(key, nowNanos));
            explainCount(key, nowNanos, cost, calculation, "product.aspnet.limiter.permitsInUse");
            explainWait(queue, key, nowNanos, capacity - used(key, nowNanos), calculation);
        }
    }
}
