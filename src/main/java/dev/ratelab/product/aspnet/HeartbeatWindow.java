package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.WaitQueue;
import dev.ratelab.limiter.window.ExpiringCounts;
import dev.ratelab.model.Durations;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;

/** The state of an {@link AspNetSlidingWindow}. With one segment, it is that of an {@link AspNetFixedWindow}. */
final class HeartbeatWindow extends ExpiringCounts implements WaitQueue.Room {
    private static final int WIDTH = 3;

    /** The end of the key's first segment. */
    private static final int FIRST_END = 1;

    /** When the key's limiter is deleted unless a request comes, or 0 before the first request. */
    private static final int DELETION = 2;

    private final long firstSegmentNanos;

    /** Every segment but the first runs from heartbeat to heartbeat. */
    private final long segmentNanos;

    private final WaitQueue queue;

    HeartbeatWindow(Shape.Window window, Settings settings, Context context) {
        super(window, context, WIDTH);
        long segmentTicks = window.lengthNanos() / window.segments() / AspNet.TICK_NANOS;
        firstSegmentNanos = Math.max(1, segmentTicks * AspNet.TICK_NANOS);
        segmentNanos = AspNet.beatAtOrAfter(firstSegmentNanos);
        queue = AspNet.newQueue(this, settings, context);
    }

    private boolean exists(int key, long nowNanos) {
        return nowNanos < cells[WIDTH * key + DELETION];
    }

    /** The end of the current segment. A key without a limiter is taken to begin now. */
    private long endNanos(int key, long nowNanos) {
        if (!exists(key, nowNanos)) {
            return AspNet.beatAtOrAfter(nowNanos + firstSegmentNanos);
        }
        long firstEnd = cells[WIDTH * key + FIRST_END];
        return nowNanos < firstEnd ? firstEnd : nowNanos + segmentNanos - (nowNanos - firstEnd) % segmentNanos;
    }

    private void makeIfMissing(int key, long nowNanos) {
        if (!exists(key, nowNanos)) {
            cells[WIDTH * key + FIRST_END] = endNanos(key, nowNanos);
            cells[WIDTH * key + DELETION] = AspNet.deletionNanos(nowNanos);
        }
    }

    @Override
    public WaitQueue queue() {
        return queue;
    }

    @Override
    protected long weight(long cost) {
        return 1;
    }

    @Override
    protected long expiryNanos(int key, long nowNanos) {
        return endNanos(key, nowNanos) + (window.segments() - 1) * segmentNanos;
    }

    @Override
    protected void count(int key, long nowNanos, long weight) {
        makeIfMissing(key, nowNanos);
        super.count(key, nowNanos, weight);
        cells[WIDTH * key + DELETION] = AspNet.deletionNanos(expiryNanos(key, nowNanos));
    }

    @Override
    public long remaining(int key, long nowNanos) {
        return queue.holdsBack(key) ? 0 : super.remaining(key, nowNanos);
    }

    @Override
    public boolean tryCharge(int key, long nowNanos, long cost) {
        boolean fits = used(key, nowNanos) < capacity;
        if (fits) {
            charge(key, nowNanos, cost);
        }
        return fits;
    }

    @Override
    public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
        // A limiter is made at the first request, whatever its outcome.
        makeIfMissing(key, nowNanos);
    }

    @Override
    public long nextTurnNanos(int key, long nowNanos) {
        return nowNanos + nanosUntilAtMost(key, nowNanos, capacity - 1);
    }

    @Override
    public long nextEdgeNanos(int key, long nowNanos) {
        long end = endNanos(key, nowNanos);
        return exists(key, end) ? end : Durations.NEVER;
    }

    @Override
    protected long storedNumbers(int key) {
        return window.segments() + 2;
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
        AspNet.explainWait(queue, key, nowNanos, capacity - used(key, nowNanos), calculation);
    }
}
