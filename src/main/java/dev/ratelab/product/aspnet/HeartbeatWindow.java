package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.window.SlidingSegments;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Settings;
import java.util.List;
import java.util.stream.LongStream;

/** ASP.NET Core's sliding window, and with one segment its fixed window. */
final class HeartbeatWindow extends Heartbeat {
    private static final int WIDTH = 2;

    /** The end of the newest segment with a request. */
    private static final int END = 0;

    /** When the limiter is deleted unless a request comes; 0 before the first. */
    private static final int DELETION = 1;

    private final long limit;
    private final long segments;
    private final long firstSegmentNanos;

    /** Every segment but the first runs from heartbeat to heartbeat. */
    private final long segmentNanos;

    /** How long a limiter outlives the end of its last segment with a permit. */
    private final long keptNanos;

    private final SegmentCounts counts;

    HeartbeatWindow(Settings settings, long segments, Context context) {
        super(settings, context, WIDTH);
        this.segments = segments;
        limit = settings.get(AspNet.PERMIT_LIMIT);
        firstSegmentNanos = Math.max(1, settings.get(Algorithm.WINDOW) / segments / TICK * TICK);
        segmentNanos = beatAtOrAfter(firstSegmentNanos);
        keptNanos = deletionNanos((segments - 1) * segmentNanos);
        counts = SegmentCounts.of((int) segments, limit, context);
    }

    private boolean exists(int key, long nowNanos) {
        return nowNanos < cells[WIDTH * key + DELETION];
    }

    /** The first segment can be a beat longer than the others, and the negative quotient is then truncated to 0. */
    private long segmentsBegun(int key, long nowNanos) {
        return (nowNanos + segmentNanos - cells[WIDTH * key + END]) / segmentNanos;
    }

    private long endNanos(int key, long nowNanos) {
        return exists(key, nowNanos)
                ? cells[WIDTH * key + END] + segmentsBegun(key, nowNanos) * segmentNanos
                : beatAtOrAfter(nowNanos + firstSegmentNanos);
    }

    private long used(int key, long nowNanos) {
        return counts.heldAfter(key, segmentsBegun(key, nowNanos));
    }

    /** Makes the key's limiter if it has none. */
    private void make(int key, long nowNanos) {
        if (!exists(key, nowNanos)) {
            counts.clear(key);
            cells[WIDTH * key + END] = endNanos(key, nowNanos);
            cells[WIDTH * key + DELETION] = deletionNanos(nowNanos);
        }
    }

    /** When the permits of the segment that is this many before the newest return. */
    private long returnNanos(int key, long age) {
        return cells[WIDTH * key + END] + (segments - 1 - age) * segmentNanos;
    }

    @Override
    public long free(int key, long nowNanos) {
        return limit - used(key, nowNanos);
    }

    /** Without a branch on the verdict or the segments begun, which cannot be predicted. */
    @Override
    int tryTake(int key, long nowNanos, int wanted) {
        make(key, nowNanos);
        int at = WIDTH * key;
        long begun = segmentsBegun(key, nowNanos);
        long end = cells[at + END] + begun * segmentNanos;
        long deletion = cells[at + DELETION];
        int taken = counts.take(key, begun, limit, wanted);
        cells[at + END] = end;
        cells[at + DELETION] = deletion + ((-taken >> 31) & (end + keptNanos - deletion));
        return taken;
    }

    @Override
    public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
        // A limiter is made at the first request, whatever its outcome.
        make(key, nowNanos);
    }

    /** The key has no permit free, so its oldest come back first. */
    @Override
    public long nextTurnNanos(int key, long nowNanos) {
        return returnNanos(key, counts.oldestAge(key));
    }

    @Override
    public long resetNanos(int key, long nowNanos, long full) {
        return used(key, nowNanos) == 0 ? 0 : returnNanos(key, counts.youngestAge(key)) - nowNanos;
    }

    @Override
    public double gauge(int key, long nowNanos) {
        return (double) used(key, nowNanos);
    }

    @Override
    public long nextEdgeNanos(int key, long nowNanos) {
        long end = endNanos(key, nowNanos);
        return exists(key, end) ? end : Durations.NEVER;
    }

    @Override
    public long storedNumbers(int key) {
        return segments + 2 + mostHeld(key);
    }

    @Override
    public Mechanism mechanism(int key, long nowNanos) {
        long end = endNanos(key, nowNanos);
        long leftNanos = exists(key, nowNanos) ? Math.min(segmentNanos, end - nowNanos) : 0;
        if (segments == 1) {
            return new Mechanism.Counter(used(key, nowNanos), limit, leftNanos, segmentNanos, false);
        }
        long bars = Math.min(segments, SlidingSegments.MOST_BARS);
        List<Long> counts = LongStream.range(0, bars)
                .mapToObj(bar -> used(key, end - 1 + bar * segments / bars * segmentNanos)
                        - used(key, end - 1 + (bar + 1) * segments / bars * segmentNanos))
                .toList();
        double elapsed = bars < segments ? 1 : 1 - (double) leftNanos / segmentNanos;
        return new Mechanism.Segments(counts, elapsed, used(key, nowNanos), limit);
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Calculation working) {
        if (!exists(key, nowNanos)) {
            working.add("Limiter", cells[WIDTH * key + DELETION] == 0 ? "new" : "new, after 10 s idle");
        }
        long used = used(key, nowNanos);
        working.addTime(segments == 1 ? "Window ends at" : "This segment ends at", endNanos(key, nowNanos))
                .add("Permits in use", used)
                .addTotal((double) used, 1, "limit", limit, used < limit);
        explainBeat(key, nowNanos, working);
    }

    @Override
    public void fetch(int[] keys, int from, int to) {
        super.fetch(keys, from, to);
        fetched += counts.fetch(keys, from, to);
    }

    @Override
    public void growTo(int keys) {
        super.growTo(keys);
        counts.growTo(keys);
    }

    @Override
    public void copyFrom(Limiter other) {
        super.copyFrom(other);
        counts.copyFrom(((HeartbeatWindow) other).counts);
    }

    @Override
    public long heapBytes() {
        return super.heapBytes() + counts.heapBytes();
    }
}
