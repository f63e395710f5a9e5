package dev.ratelab.limiter;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Settings;
import java.util.List;
import java.util.stream.LongStream;

/** ASP.NET Core's sliding window, and with one segment its fixed window. */
final class HeartbeatWindow extends Heartbeat {
    private static final int WIDTH = 4;

    /** The end of the newest segment with a request; at or after it the other cells are stale. */
    private static final int END = 0;

    private static final int USED = 1;
    private static final int USED_IN_NEWEST = 2;

    /** When the limiter is deleted unless a request comes; 0 before the first. */
    private static final int DELETION = 3;

    private final long limit;
    private final long segments;
    private final long firstSegmentNanos;

    /** Every segment but the first runs from heartbeat to heartbeat. */
    private final long segmentNanos;

    /** How long after a segment's end its permits return. */
    private final long heldNanos;

    /** For earlier segments, when their permits return and how many. */
    private final Rows earlier;

    HeartbeatWindow(Settings settings, long segments, Context context) {
        super(settings, context, WIDTH);
        this.segments = segments;
        limit = settings.get(AspNet.PERMIT_LIMIT);
        firstSegmentNanos = Math.max(1, settings.get(Algorithm.WINDOW) / segments / TICK * TICK);
        segmentNanos = beatAtOrAfter(firstSegmentNanos);
        heldNanos = (segments - 1) * segmentNanos;
        earlier = new Rows(segments > 1 ? context.keys() : 0);
    }

    private boolean exists(int key, long nowNanos) {
        return nowNanos < cells[WIDTH * key + DELETION];
    }

    private long endNanos(int key, long nowNanos) {
        long end = cells[WIDTH * key + END];
        if (!exists(key, nowNanos)) {
            return beatAtOrAfter(nowNanos + firstSegmentNanos);
        }
        return nowNanos < end ? end : end + ((nowNanos - end) / segmentNanos + 1) * segmentNanos;
    }

    private long used(int key, long nowNanos) {
        long end = cells[WIDTH * key + END];
        if (nowNanos >= end + heldNanos) {
            return 0;
        }
        long used = cells[WIDTH * key + USED];
        for (int i = 0; nowNanos >= end && i < earlier.size(key) && earlier.first(key, i) <= nowNanos; i++) {
            used -= earlier.second(key, i);
        }
        return used;
    }

    /** Brings the cells up to the segment that holds this time. */
    private void advance(int key, long nowNanos) {
        int at = WIDTH * key;
        boolean exists = exists(key, nowNanos);
        if (exists && nowNanos < cells[at + END]) {
            return;
        }
        long used = nowNanos >= cells[at + END] + heldNanos ? 0 : cells[at + USED];
        if (segments > 1) {
            used = Math.max(0, used - earlier.removeUpTo(key, nowNanos));
            if (used > 0 && cells[at + USED_IN_NEWEST] > 0) {
                earlier.addLast(key, cells[at + END] + heldNanos, cells[at + USED_IN_NEWEST]);
            }
        }
        cells[at + END] = endNanos(key, nowNanos);
        cells[at + USED] = used;
        cells[at + USED_IN_NEWEST] = 0;
        if (!exists) {
            cells[at + DELETION] = deletionNanos(nowNanos);
        }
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
        long taken = (cells[at + USED] - limit) >>> 63;
        cells[at + USED] += taken;
        cells[at + USED_IN_NEWEST] += taken;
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
        return segments > 1 && earlier.size(key) > 0 ? earlier.first(key, 0) : cells[WIDTH * key + END] + heldNanos;
    }

    @Override
    public long resetNanos(int key, long nowNanos, long full) {
        if (used(key, nowNanos) == 0) {
            return 0;
        }
        boolean inNewest = cells[WIDTH * key + USED_IN_NEWEST] > 0;
        return (inNewest ? cells[WIDTH * key + END] + heldNanos : earlier.first(key, earlier.size(key) - 1)) - nowNanos;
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
        return segments + 2 + mostWaiting(key);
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
        if (segments > 1) {
            fetched += earlier.fetch(keys, from, to);
        }
    }

    @Override
    public void growTo(int keys) {
        super.growTo(keys);
        earlier.growTo(segments > 1 ? keys : 0);
    }

    @Override
    public void copyFrom(Limiter other) {
        super.copyFrom(other);
        earlier.copyFrom(((HeartbeatWindow) other).earlier);
    }

    @Override
    public long heapBytes() {
        return super.heapBytes() + earlier.heapBytes();
    }
}
