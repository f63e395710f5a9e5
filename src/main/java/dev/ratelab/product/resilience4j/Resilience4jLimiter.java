package dev.ratelab.product.resilience4j;

import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.Spent;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.text.Message;

/**
 * The state of {@link Resilience4j}. The library keeps one number for the permits that are taken. Here those of later
 * cycles are kept apart, so that each permit stays in its own cycle when the limit changes.
 */
final class Resilience4jLimiter extends ArrayLimiter {
    private static final int WIDTH = 3;

    /** The end of the cycle that the other two values describe, or 0 before the first request. */
    private static final int END = 0;

    private static final int TAKEN = 1;

    /** The permits that are taken from later cycles. */
    private static final int BORROWED = 2;

    private final long limit;
    private final long periodNanos;
    private final long timeoutNanos;

    Resilience4jLimiter(Shape.Window shape, Context context) {
        super(shape, context, WIDTH);
        limit = shape.capacity();
        periodNanos = shape.lengthNanos();
        timeoutNanos = shape.maxWaitNanos();
    }

    private boolean isNew(int key) {
        return cells[WIDTH * key + END] == 0;
    }

    private long cyclesBegun(int key, long nowNanos) {
        long end = cells[WIDTH * key + END];
        return nowNanos < end ? 0 : (nowNanos - end) / periodNanos + 1;
    }

    private long endNanos(int key, long nowNanos) {
        return isNew(key)
                ? nowNanos + periodNanos
                : cells[WIDTH * key + END] + cyclesBegun(key, nowNanos) * periodNanos;
    }

    private long permitsOf(long cycles) {
        return ExactMath.mulDiv(cycles, limit, 1);
    }

    private long borrowedAfter(int key, long cycles) {
        return Math.max(0, cells[WIDTH * key + BORROWED] - permitsOf(cycles));
    }

    private long borrowed(int key, long nowNanos) {
        return borrowedAfter(key, cyclesBegun(key, nowNanos));
    }

    /** The permits that are taken from the current cycle. */
    private long taken(int key, long nowNanos) {
        long begun = cyclesBegun(key, nowNanos);
        return begun == 0 ? cells[WIDTH * key + TAKEN] : Math.min(limit, borrowedAfter(key, begun - 1));
    }

    private long free(int key, long nowNanos) {
        return Math.max(0, limit - taken(key, nowNanos));
    }

    private void store(int key, long endNanos, long taken, long borrowed) {
        cells[WIDTH * key + END] = endNanos;
        cells[WIDTH * key + TAKEN] = taken;
        cells[WIDTH * key + BORROWED] = borrowed;
    }

    /** The wait for the cycle that covers this cost. */
    private long delayNanos(int key, long nowNanos, long cost) {
        return delayToBorrowNanos(key, nowNanos, cost - free(key, nowNanos));
    }

    private long delayToBorrowNanos(int key, long nowNanos, long permits) {
        if (permits <= 0) {
            return 0;
        }
        long cyclesSkipped = (borrowed(key, nowNanos) + permits - 1) / limit;
        return ExactMath.plus(endNanos(key, nowNanos) - nowNanos, ExactMath.mulDiv(cyclesSkipped, periodNanos, 1));
    }

    @Override
    public long remaining(int key, long nowNanos) {
        long leftNanos = endNanos(key, nowNanos) - nowNanos;
        long cyclesInReach = leftNanos > timeoutNanos ? 0 : (timeoutNanos - leftNanos) / periodNanos + 1;
        long inReach = Math.min(permitsOf(cyclesInReach), UNKNOWN - 1 - limit);
        return free(key, nowNanos) + Math.max(0, inReach - borrowed(key, nowNanos));
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        long waitNanos = delayNanos(key, nowNanos, cost);
        long now = Math.min(cost, free(key, nowNanos));
        store(key, endNanos(key, nowNanos), taken(key, nowNanos) + now, borrowed(key, nowNanos) + cost - now);
        return waitNanos;
    }

    @Override
    public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
        // Cycles start at the first request, whatever its outcome.
        charge(key, nowNanos, 0);
    }

    @Override
    protected long shortfallNanos(int key, long nowNanos, long cost) {
        if (cost > permitsOf(1 + ExactMath.mulDivUp(timeoutNanos, 1, periodNanos))) {
            return Durations.NEVER;
        }
        long waitNanos = delayNanos(key, nowNanos, cost) - timeoutNanos;
        // A retry after this cycle's end cannot use the permits that are free in it.
        return waitNanos < endNanos(key, nowNanos) - nowNanos
                ? waitNanos
                : delayToBorrowNanos(key, nowNanos, cost) - timeoutNanos;
    }

    @Override
    public long resetNanos(int key, long nowNanos, long full) {
        return delayNanos(key, nowNanos, full);
    }

    @Override
    protected void takeStateOf(ArrayLimiter previous, long nowNanos) {
        if (!(previous instanceof Resilience4jLimiter old && old.periodNanos == periodNanos)) {
            super.takeStateOf(previous, nowNanos);
            return;
        }
        for (int key = 0; key < old.keys(); key++) {
            if (!old.isNew(key)) {
                store(key, old.endNanos(key, nowNanos), old.taken(key, nowNanos), old.borrowed(key, nowNanos));
            }
        }
    }

    @Override
    protected long used(int key, long nowNanos) {
        return taken(key, nowNanos) + borrowed(key, nowNanos);
    }

    @Override
    protected void carry(int key, long nowNanos, Spent spent) {
        charge(key, nowNanos, Math.max(0, spent.whole()));
    }

    @Override
    public long nextEdgeNanos(int key, long nowNanos) {
        return isNew(key) ? Durations.NEVER : endNanos(key, nowNanos);
    }

    @Override
    protected long storedNumbers(int key) {
        return 2;
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Calculation calculation) {
        long borrowed = free(key, nowNanos) > 0 ? 0 : borrowed(key, nowNanos);
        long taken = taken(key, nowNanos) + borrowed;
        long waitNanos = delayNanos(key, nowNanos, cost);
        calculation
                .addTime(Message.of("product.resilience4j.limiter.cycleEnds"), endNanos(key, nowNanos))
                .add(
                        borrowed > 0
                                ? Message.of("product.resilience4j.limiter.takenFromLater")
                                : Message.of("product.resilience4j.limiter.taken"),
                        taken)
                .addTotal(taken, cost, limit, waitNanos == 0)
                .rejectedBecause(
                        timeoutNanos == 0
                                ? Message.of("product.resilience4j.limiter.usedUp")
                                : Message.of("product.resilience4j.limiter.pastTimeout"))
                .delayedBecause(Message.of("product.resilience4j.limiter.waitsForCycle"));
        if (waitNanos > 0 && timeoutNanos > 0) {
            calculation.addComparison(
                    Message.of("product.resilience4j.limiter.againstTimeout"),
                    Durations.label(waitNanos),
                    waitNanos <= timeoutNanos,
                    Durations.label(timeoutNanos));
        }
    }
}
