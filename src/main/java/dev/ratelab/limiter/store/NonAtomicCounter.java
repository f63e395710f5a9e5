package dev.ratelab.limiter.store;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.window.ClockGrid;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Settings;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;

/** The ways in which a fixed window is kept in a plain store. A key's first two values are its window's end and its count. */
abstract class NonAtomicCounter extends NonAtomicLimiter {
    final long limit;
    final ClockGrid grid;
    final boolean countRejected;
    private final boolean followsClock;

    private NonAtomicCounter(Settings settings, Context context, int width) {
        super(context, width);
        limit = settings.get(Algorithm.LIMIT);
        grid = ClockGrid.of(settings.get(Algorithm.WINDOW), context);
        countRejected = settings.get(Algorithm.COUNT_REJECTED);
        followsClock = settings.get(FixedWindow.ANCHOR) == FixedWindow.Anchor.CLOCK;
    }

    /** The end of the stored window, which may be past or never. */
    abstract long endNanos(int key, long nowNanos);

    /** The count that the next request finds. */
    abstract long used(int key, long nowNanos);

    /** Adds the step that makes this recipe differ from an atomic one. */
    abstract void explainFault(int key, long nowNanos, Calculation working);

    /** The end of the open window, or of one that opens now. */
    final long currentEndNanos(int key, long nowNanos) {
        long endNanos = endNanos(key, nowNanos);
        return nowNanos < endNanos ? endNanos : followsClock ? grid.endAfter(nowNanos) : nowNanos + grid.lengthNanos();
    }

    @Override
    public final long remaining(int key, long nowNanos) {
        return Math.max(0, limit - used(key, nowNanos));
    }

    @Override
    public long shortfallNanos(int key, long nowNanos, long cost) {
        // Commands on their way may yet change the count.
        boolean settled = rows.countFirstUpTo(key, nowNanos) == rows.size(key);
        long endNanos = endNanos(key, nowNanos);
        return cost > limit ? Durations.NEVER : settled && endNanos != Durations.NEVER ? endNanos - nowNanos : UNKNOWN;
    }

    @Override
    public final long resetNanos(int key, long nowNanos, long full) {
        return used(key, nowNanos) == 0 ? 0 : Math.min(grid.lengthNanos(), currentEndNanos(key, nowNanos) - nowNanos);
    }

    @Override
    public final double gauge(int key, long nowNanos) {
        return (double) used(key, nowNanos);
    }

    @Override
    public long nextEdgeNanos(int key, long nowNanos) {
        return followsClock || nowNanos < endNanos(key, nowNanos) ? currentEndNanos(key, nowNanos) : Durations.NEVER;
    }

    @Override
    public final Mechanism mechanism(int key, long nowNanos) {
        long edgeNanos = nextEdgeNanos(key, nowNanos);
        return new Mechanism.Counter(
                used(key, nowNanos),
                limit,
                edgeNanos == Durations.NEVER ? 0 : edgeNanos - nowNanos,
                grid.lengthNanos(),
                false);
    }

    @Override
    public final void explain(int key, long nowNanos, long cost, Calculation working) {
        long used = used(key, nowNanos);
        working.lacking("the window is full");
        explainFault(key, nowNanos, working);
        working.add("Count in the store", used)
                .addTotal((double) used, cost, "limit", limit, fits(key, nowNanos, cost));
    }

    @Override
    public final long storedNumbers(int key) {
        return 2;
    }

    /** Reads the count and sets it one round trip later. Requests that overlap read the same count, and add one between them. */
    static final class GetThenSet extends NonAtomicCounter {
        private final long latencyNanos;

        GetThenSet(Settings settings, Context context, long latencyNanos) {
            super(settings, context, 2);
            this.latencyNanos = latencyNanos;
        }

        @Override
        long endNanos(int key, long nowNanos) {
            return stored(key, nowNanos, 0);
        }

        @Override
        long used(int key, long nowNanos) {
            return nowNanos < endNanos(key, nowNanos) ? stored(key, nowNanos, 1) : 0;
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            send(key, nowNanos, latencyNanos, currentEndNanos(key, nowNanos), used(key, nowNanos) + cost);
            return latencyNanos;
        }

        @Override
        public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
            if (countRejected) {
                charge(key, nowNanos, cost);
            }
        }

        @Override
        void explainFault(int key, long nowNanos, Calculation working) {
            explainUnseen(key, nowNanos, working);
        }
    }

    /** An INCR, and a second command a round trip later, which a node that crashes never sends. */
    private abstract static class Incremented extends NonAtomicCounter {
        final long latencyNanos;
        private final LongPredicate crashes;

        Incremented(Settings settings, Context context, int width, long latencyNanos, LongPredicate crashes) {
            super(settings, context, width);
            this.latencyNanos = latencyNanos;
            this.crashes = crashes;
        }

        final boolean nextCrashes() {
            return crashes.test(turn++);
        }

        @Override
        final long endNanos(int key, long nowNanos) {
            return cells[width * key];
        }
    }

    /**
     * Adds the cost, and takes it off again a round trip later if that went past the limit. The row holds those
     * subtractions, and the third value what crashes have left in the count.
     */
    static final class IncrThenDecr extends Incremented {

        IncrThenDecr(Settings settings, Context context, long latencyNanos, LongPredicate crashes) {
            super(settings, context, 3, latencyNanos, crashes);
        }

        @Override
        long used(int key, long nowNanos) {
            long used = cells[3 * key + 1];
            for (int i = rows.countFirstUpTo(key, nowNanos) - 1; i >= 0; i--) {
                used -= rows.second(key, i);
            }
            return nowNanos < cells[3 * key] ? used : 0;
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            boolean open = nowNanos < cells[3 * key];
            cells[3 * key + 1] = used(key, nowNanos) + cost;
            cells[3 * key + 2] = open ? cells[3 * key + 2] : 0;
            cells[3 * key] = currentEndNanos(key, nowNanos);
            int done = open ? rows.countFirstUpTo(key, nowNanos) : rows.size(key);
            if (done > 0) {
                rows.removeFirst(key, done);
            }
            return 0;
        }

        @Override
        public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
            charge(key, nowNanos, cost);
            if (nextCrashes()) {
                cells[3 * key + 2] += cost;
            } else {
                rows.addLast(key, nowNanos + latencyNanos, cost);
            }
        }

        @Override
        void explainFault(int key, long nowNanos, Calculation working) {
            working.add("Left behind by crashes", nowNanos < cells[3 * key] ? cells[3 * key + 2] : 0);
        }
    }

    /** Counts every request, and sets an expiry after the first. If that is never sent, the window never ends. */
    static final class IncrThenExpire extends Incremented {

        IncrThenExpire(Settings settings, Context context, long latencyNanos, LongPredicate crashes) {
            super(settings, context, 2, latencyNanos, crashes);
        }

        @Override
        long used(int key, long nowNanos) {
            return nowNanos < cells[2 * key] ? cells[2 * key + 1] : 0;
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            cells[2 * key + 1] = used(key, nowNanos) + cost;
            if (nowNanos < cells[2 * key]) {
                return 0;
            }
            cells[2 * key] = nextCrashes() ? Durations.NEVER : nowNanos + latencyNanos + grid.lengthNanos();
            return latencyNanos;
        }

        @Override
        public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
            charge(key, nowNanos, cost);
        }

        @Override
        void explainFault(int key, long nowNanos, Calculation working) {
            if (cells[2 * key] == Durations.NEVER) {
                working.add("The key expires", "never: a node crashed before its EXPIRE")
                        .lacking("its count never expires");
            } else if (nowNanos < cells[2 * key]) {
                working.addTime("The key expires at", cells[2 * key]);
            }
        }
    }

    /** Each node names the window by its own clock, so near an edge two are open. The third value is the earlier one's count. */
    static final class Skewed extends NonAtomicCounter {
        private final LongUnaryOperator aheadNanos;

        Skewed(Settings settings, Context context, LongUnaryOperator aheadNanos) {
            super(settings, context, 3);
            this.aheadNanos = aheadNanos;
        }

        @Override
        long endNanos(int key, long nowNanos) {
            return grid.endAfter(nowNanos + aheadNanos.applyAsLong(turn));
        }

        private long countUntil(int key, long endNanos) {
            long behindNanos = cells[3 * key] - endNanos;
            return behindNanos == 0 ? cells[3 * key + 1] : behindNanos == grid.lengthNanos() ? cells[3 * key + 2] : 0;
        }

        @Override
        long used(int key, long nowNanos) {
            return countUntil(key, endNanos(key, nowNanos));
        }

        private void count(int key, long nowNanos, long cost) {
            long endNanos = endNanos(key, nowNanos);
            if (endNanos > cells[3 * key]) {
                cells[3 * key + 2] = countUntil(key, endNanos - grid.lengthNanos());
                cells[3 * key + 1] = 0;
                cells[3 * key] = endNanos;
            }
            cells[3 * key + (endNanos == cells[3 * key] ? 1 : 2)] += cost;
            turn++;
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            count(key, nowNanos, cost);
            return 0;
        }

        @Override
        public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
            count(key, nowNanos, countRejected ? cost : 0);
        }

        @Override
        public long shortfallNanos(int key, long nowNanos, long cost) {
            return cost > limit ? Durations.NEVER : UNKNOWN;
        }

        @Override
        public long nextEdgeNanos(int key, long nowNanos) {
            return grid.endAfter(nowNanos);
        }

        @Override
        void explainFault(int key, long nowNanos, Calculation working) {
            working.addTime("This node's clock is ahead by", aheadNanos.applyAsLong(turn))
                    .addTime("Its window ends at", endNanos(key, nowNanos));
        }
    }
}
