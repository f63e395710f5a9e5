package dev.ratelab.limiter;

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

    /** How long after a segment's end its permits return. */
    private final long heldNanos;

    private final SegmentCounts counts;

    HeartbeatWindow(Settings settings, long segments, Context context) {
        super(settings, context, WIDTH);
        this.segments = segments;
        limit = settings.get(AspNet.PERMIT_LIMIT);
        firstSegmentNanos = Math.max(1, settings.get(Algorithm.WINDOW) / segments / TICK * TICK);
        segmentNanos = beatAtOrAfter(firstSegmentNanos);
        heldNanos = (segments - 1) * segmentNanos;
        counts = SegmentCounts.of((int) segments, context.keys());
    }

    private boolean exists(int key, long nowNanos) {
        return nowNanos < cells[WIDTH * key + DELETION];
    }

    private long segmentsBegun(int key, long nowNanos) {
        long lateNanos = nowNanos - cells[WIDTH * key + END];
        return lateNanos < segmentNanos ? ~lateNanos >>> 63 : lateNanos / segmentNanos + 1;
    }

    private long endNanos(int key, long nowNanos) {
        return exists(key, nowNanos)
                ? cells[WIDTH * key + END] + segmentsBegun(key, nowNanos) * segmentNanos
                : beatAtOrAfter(nowNanos + firstSegmentNanos);
    }

    private long used(int key, long nowNanos) {
        return counts.heldAfter(key, segmentsBegun(key, nowNanos));
    }

    /** Brings the key up to the segment that holds this time. */
    private void advance(int key, long nowNanos) {
        counts.begin(key, segmentsBegun(key, nowNanos));
        cells[WIDTH * key + END] = endNanos(key, nowNanos);
        if (!exists(key, nowNanos)) {
            cells[WIDTH * key + DELETION] = deletionNanos(nowNanos);
        }
    }

    /** When no more than this many permits will be in use. */
    private long nanosWith(int key, long used) {
        return cells[WIDTH * key + END] + (counts.segmentsUntil(key, used) - 1) * segmentNanos;
    }

    @Override
    long free(int key, long nowNanos) {
        return limit - used(key, nowNanos);
    }

    /** Without a branch on the verdict, which cannot be predicted. */
    @Override
    long tryTake(int key, long nowNanos) {
        advance(key, nowNanos);
        int at = WIDTH * key;
        long taken = (counts.heldAfter(key, 0) - limit) >>> 63;
        counts.add(key, (int) taken);
        cells[at + DELETION] += taken * (deletionNanos(cells[at + END] + heldNanos) - cells[at + DELETION]);
        return taken;
    }

    @Override
    public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
        // A limiter is made at the first request, whatever its outcome.
        if (!exists(key, nowNanos)) {
            advance(key, nowNanos);
        }
    }

    @Override
    public long nextTurnNanos(int key, long nowNanos) {
        return nanosWith(key, limit - 1);
    }

    @Override
    public long resetNanos(int key, long nowNanos, long full) {
        return used(key, nowNanos) == 0 ? 0 : nanosWith(key, 0) - nowNanos;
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
    long storedNumbers(int key) {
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
    public void explain(int key, long nowNanos, long cost, Working working) {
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
