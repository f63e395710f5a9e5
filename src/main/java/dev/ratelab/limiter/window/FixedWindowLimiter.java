package dev.ratelab.limiter.window;

import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.Spent;
import dev.ratelab.model.Durations;
import dev.ratelab.text.Message;
import java.util.stream.IntStream;

/** The state of a {@link FixedWindow}: one count for each key, and the window that it belongs to. */
public class FixedWindowLimiter extends ArrayLimiter {
    private static final int WIDTH = 3;

    /** When the window or the block ends. */
    private static final int END = 0;

    /** The count, with {@link #BLOCKED} set while the key is blocked. */
    private static final int COUNT = 1;

    /** When the window was opened, or when the block began. */
    private static final int START = 2;

    private static final long BLOCKED = Long.MIN_VALUE;

    protected final Shape.Window window;
    private final long limit;
    private final ClockGrid grid;

    protected FixedWindowLimiter(Shape.Window window, Context context) {
        super(window, context, WIDTH);
        this.window = window;
        limit = window.capacity();
        grid = ClockGrid.of(window.lengthNanos(), context);
    }

    /** The end of a window that opens now. */
    protected long newEndNanos(long nowNanos) {
        return window.followsClock() ? grid.endAfter(nowNanos) : nowNanos + window.lengthNanos();
    }

    protected long lengthNanos() {
        return window.lengthNanos();
    }

    private boolean open(int key, long nowNanos) {
        return nowNanos < cells[WIDTH * key + END];
    }

    @Override
    protected final long used(int key, long nowNanos) {
        return open(key, nowNanos) ? cells[WIDTH * key + COUNT] & ~BLOCKED : 0;
    }

    private boolean blocked(int key, long nowNanos) {
        return open(key, nowNanos) && cells[WIDTH * key + COUNT] < 0;
    }

    @Override
    public long remaining(int key, long nowNanos) {
        return blocked(key, nowNanos) ? 0 : Math.max(0, limit - used(key, nowNanos));
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        count(key, nowNanos, weight(cost));
        return 0;
    }

    private void count(int key, long nowNanos, long cost) {
        if (!open(key, nowNanos)) {
            cells[WIDTH * key + END] = newEndNanos(nowNanos);
            cells[WIDTH * key + COUNT] = 0;
            cells[WIDTH * key + START] = nowNanos;
        }
        cells[WIDTH * key + COUNT] += cost;
    }

    @Override
    public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
        super.refuse(key, nowNanos, cost, hadRoom);
        if (window.blockNanos() > 0 && !hadRoom && !blocked(key, nowNanos)) {
            block(key, nowNanos, nowNanos + window.blockNanos());
        }
    }

    @Override
    protected boolean block(int key, long nowNanos, long untilNanos) {
        cells[WIDTH * key + COUNT] = used(key, nowNanos) | BLOCKED;
        cells[WIDTH * key + END] = untilNanos;
        cells[WIDTH * key + START] = nowNanos;
        return true;
    }

    @Override
    public void refund(int key, long nowNanos, long cost, long chargedNanos) {
        if (open(key, nowNanos) && !blocked(key, nowNanos) && chargedNanos >= cells[WIDTH * key + START]) {
            cells[WIDTH * key + COUNT] = Math.max(0, used(key, nowNanos) - cost);
        }
    }

    @Override
    protected long shortfallNanos(int key, long nowNanos, long cost) {
        return weight(cost) > limit ? Durations.NEVER : cells[WIDTH * key + END] - nowNanos;
    }

    /** An open window keeps its end, even under another anchor. */
    @Override
    protected boolean canCopy(ArrayLimiter previous) {
        return window.sameLengthAs(previous.shape());
    }

    @Override
    protected void takeStateOf(ArrayLimiter previous, long nowNanos) {
        super.takeStateOf(previous, nowNanos);
        if (previous instanceof FixedWindowLimiter old) {
            // The count still holds every charge since the old window opened, so each of those can be refunded.
            IntStream.range(0, old.keys())
                    .filter(key -> old.open(key, nowNanos) && old.blocked(key, nowNanos) == blocked(key, nowNanos))
                    .forEach(key -> cells[WIDTH * key + START] = old.cells[WIDTH * key + START]);
        }
    }

    @Override
    protected void carry(int key, long nowNanos, Spent spent) {
        if (spent.whole() > 0) {
            count(key, nowNanos, spent.whole());
        }
    }

    @Override
    protected long blockedUntilNanos(int key, long nowNanos) {
        return blocked(key, nowNanos) ? cells[WIDTH * key + END] : 0;
    }

    @Override
    public long nextEdgeNanos(int key, long nowNanos) {
        if (open(key, nowNanos)) {
            return cells[WIDTH * key + END];
        }
        return window.followsClock() ? grid.endAfter(nowNanos) : Durations.NEVER;
    }

    @Override
    protected long storedNumbers(int key) {
        return 2;
    }

    @Override
    public Mechanism mechanism(int key, long nowNanos) {
        long end = nextEdgeNanos(key, nowNanos);
        boolean blocked = blocked(key, nowNanos);
        long leftNanos = end == Durations.NEVER ? 0 : end - nowNanos;
        long lengthNanos = blocked ? end - cells[WIDTH * key + START] : lengthNanos();
        return new Mechanism.Counter(used(key, nowNanos), limit, leftNanos, lengthNanos, blocked);
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Calculation calculation) {
        long end = nextEdgeNanos(key, nowNanos);
        if (blocked(key, nowNanos)) {
            calculation
                    .addTime(Message.of("limiter.step.blockedSince"), cells[WIDTH * key + START])
                    .addTime(Message.of("limiter.step.blockedUntil"), end)
                    .rejectedBecause(Message.of("limiter.reason.blocked"));
            return;
        }
        explainEnd(end, calculation);
        Message counted = countsRejected()
                ? Message.of("limiter.step.countedWithRejections")
                : Message.of("limiter.step.countedInWindow");
        explainCount(counted, key, nowNanos, cost, calculation);
    }

    /** Says when the window ends, which is never if none is open. */
    protected void explainEnd(long endNanos, Calculation calculation) {
        if (endNanos == Durations.NEVER) {
            calculation.add(Message.of("limiter.step.window"), Message.of("limiter.step.noneOpen"));
        } else {
            calculation.addTime(Message.of("limiter.step.windowEnds"), endNanos);
        }
    }
}
