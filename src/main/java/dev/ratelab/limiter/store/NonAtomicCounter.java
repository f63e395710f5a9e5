package dev.ratelab.limiter.store;

import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.Spent;
import dev.ratelab.limiter.window.ClockGrid;
import dev.ratelab.model.Durations;
import dev.ratelab.text.Message;
import java.util.Arrays;

/** The ways in which a fixed window is kept in a plain store. A key's first two values are its window's end and its count. */
abstract class NonAtomicCounter extends NonAtomicLimiter {
    final Shape.Window window;
    final ClockGrid grid;

    private NonAtomicCounter(Shape.Window window, Context context, int cellsPerKey, StoreNodes nodes) {
        super(window, context, cellsPerKey, nodes);
        this.window = window;
        grid = ClockGrid.of(window.lengthNanos(), context);
    }

    /** The end of the stored window, which may be past or never. */
    long endNanos(int key, long nowNanos) {
        return cells[width * key];
    }

    /** Adds the step that makes this recipe differ from an atomic one. */
    abstract void explainFault(int key, long nowNanos, Calculation calculation);

    /** The end of the open window, or of one that opens now. */
    final long currentEndNanos(int key, long nowNanos) {
        long endNanos = endNanos(key, nowNanos);
        if (nowNanos < endNanos) {
            return endNanos;
        }
        return window.followsClock() ? grid.endAfter(nowNanos) : nowNanos + grid.lengthNanos();
    }

    @Override
    public final long remaining(int key, long nowNanos) {
        return Math.max(0, capacity - used(key, nowNanos));
    }

    @Override
    protected long shortfallNanos(int key, long nowNanos, long cost) {
        if (cost > capacity) {
            return Durations.NEVER;
        }
        // Commands on their way may yet change the count.
        boolean settled = lists.countFirstUpTo(key, nowNanos) == lists.size(key);
        long endNanos = endNanos(key, nowNanos);
        return settled && endNanos != Durations.NEVER ? endNanos - nowNanos : UNKNOWN;
    }

    @Override
    public final long resetNanos(int key, long nowNanos, long full) {
        return used(key, nowNanos) == 0 ? 0 : Math.min(grid.lengthNanos(), currentEndNanos(key, nowNanos) - nowNanos);
    }

    @Override
    protected final boolean canCopy(ArrayLimiter previous) {
        return super.canCopy(previous) && window.sameLengthAs(previous.shape());
    }

    @Override
    protected void carry(int key, long nowNanos, Spent spent) {
        if (spent.whole() > 0) {
            cells[width * key] = currentEndNanos(key, nowNanos);
            cells[width * key + 1] = spent.whole();
        }
    }

    @Override
    public long nextEdgeNanos(int key, long nowNanos) {
        boolean known = window.followsClock() || nowNanos < endNanos(key, nowNanos);
        return known ? currentEndNanos(key, nowNanos) : Durations.NEVER;
    }

    @Override
    public final Mechanism mechanism(int key, long nowNanos) {
        long edgeNanos = nextEdgeNanos(key, nowNanos);
        long leftNanos = edgeNanos == Durations.NEVER ? 0 : edgeNanos - nowNanos;
        return new Mechanism.Counter(used(key, nowNanos), capacity, leftNanos, grid.lengthNanos(), false);
    }

    @Override
    public final void explain(int key, long nowNanos, long cost, Calculation calculation) {
        explainFault(key, nowNanos, calculation);
        explainCount(key, nowNanos, cost, calculation, "limiter.step.countInStore");
        if (endNanos(key, nowNanos) == Durations.NEVER) {
            calculation.rejectedBecause("limiter.reason.neverExpires");
        }
    }

    /** Reads the count and sets it one round trip later. Requests that overlap read the same count, so only the last counts. */
    static final class GetThenSet extends NonAtomicCounter {
        GetThenSet(Shape.Window window, Context context, StoreNodes nodes) {
            super(window, context, 2, nodes);
        }

        @Override
        long endNanos(int key, long nowNanos) {
            return stored(key, nowNanos, 0);
        }

        @Override
        protected long used(int key, long nowNanos) {
            return nowNanos < endNanos(key, nowNanos) ? stored(key, nowNanos, 1) : 0;
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            send(key, nowNanos, nodes.latencyNanos(), currentEndNanos(key, nowNanos), used(key, nowNanos) + cost);
            return nodes.latencyNanos();
        }

        /** The last write counts even if it is still on its way. */
        @Override
        protected Spent spent(int key, long nowNanos) {
            long lastWritten = nowNanos < stored(key, Durations.NEVER, 0) ? stored(key, Durations.NEVER, 1) : 0;
            return Spent.of(Math.max(used(key, nowNanos), lastWritten));
        }

        @Override
        void explainFault(int key, long nowNanos, Calculation calculation) {
            explainWritesOnTheirWay(key, nowNanos, calculation);
        }
    }

    /**
     * Adds the cost, and takes it off again a round trip later if that went past the limit. A node that crashes never
     * takes it off. The key's list holds those subtractions, and its third value is what crashes have left in the
     * count.
     */
    static final class IncrThenDecr extends NonAtomicCounter {
        IncrThenDecr(Shape.Window window, Context context, StoreNodes nodes) {
            super(window, context, 3, nodes);
        }

        @Override
        protected long used(int key, long nowNanos) {
            long used = cells[3 * key + 1];
            for (int i = lists.countFirstUpTo(key, nowNanos) - 1; i >= 0; i--) {
                used -= lists.second(key, i);
            }
            return nowNanos < cells[3 * key] ? used : 0;
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            boolean open = nowNanos < cells[3 * key];
            cells[3 * key + 1] = used(key, nowNanos) + cost;
            cells[3 * key + 2] = open ? cells[3 * key + 2] : 0;
            cells[3 * key] = currentEndNanos(key, nowNanos);
            lists.removeFirst(key, open ? lists.countFirstUpTo(key, nowNanos) : lists.size(key));
            return 0;
        }

        @Override
        public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
            charge(key, nowNanos, cost);
            if (nodes.crashes(handled++)) {
                cells[3 * key + 2] += cost;
            } else {
                lists.addLast(key, nowNanos + nodes.latencyNanos(), cost);
            }
        }

        @Override
        void explainFault(int key, long nowNanos, Calculation calculation) {
            calculation.add("limiter.step.leftByCrashes", nowNanos < cells[3 * key] ? cells[3 * key + 2] : 0);
        }
    }

    /** Counts every request, and sets an expiry a round trip after the first. If that node crashes, the window never ends. */
    static final class IncrThenExpire extends NonAtomicCounter {
        IncrThenExpire(Shape.Window window, Context context, StoreNodes nodes) {
            super(window, context, 2, nodes);
        }

        @Override
        protected long used(int key, long nowNanos) {
            return nowNanos < cells[2 * key] ? cells[2 * key + 1] : 0;
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            cells[2 * key + 1] = used(key, nowNanos) + cost;
            if (nowNanos < cells[2 * key]) {
                return 0;
            }
            cells[2 * key] =
                    nodes.crashes(handled++) ? Durations.NEVER : nowNanos + nodes.latencyNanos() + grid.lengthNanos();
            return nodes.latencyNanos();
        }

        @Override
        public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
            charge(key, nowNanos, cost);
        }

        @Override
        void explainFault(int key, long nowNanos, Calculation calculation) {
            if (cells[2 * key] == Durations.NEVER) {
                calculation.add("limiter.step.keyExpires", Message.of("limiter.step.neverExpires"));
            } else if (nowNanos < cells[2 * key]) {
                calculation.addTime("limiter.step.keyExpiresAt", cells[2 * key]);
            }
        }
    }

    /** Each node names the window by its own clock, so near an edge two are open. The third value is the earlier one's count. */
    static final class Skewed extends NonAtomicCounter {
        Skewed(Shape.Window window, Context context, StoreNodes nodes) {
            super(window, context, 3, nodes);
        }

        @Override
        long endNanos(int key, long nowNanos) {
            return grid.endAfter(nowNanos + nodes.clockAheadNanos(handled));
        }

        private long fastestNodesEndNanos(long nowNanos) {
            return grid.endAfter(nowNanos + nodes.clockAheadNanos(nodes.count() - 1L));
        }

        /** The count of the window that ends at this time. */
        private long countUntil(int key, long endNanos) {
            long behindNanos = cells[3 * key] - endNanos;
            return behindNanos == 0 ? cells[3 * key + 1] : behindNanos == grid.lengthNanos() ? cells[3 * key + 2] : 0;
        }

        @Override
        protected long used(int key, long nowNanos) {
            return countUntil(key, endNanos(key, nowNanos));
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            long endNanos = endNanos(key, nowNanos);
            if (endNanos > cells[3 * key]) {
                cells[3 * key + 2] = countUntil(key, endNanos - grid.lengthNanos());
                cells[3 * key + 1] = 0;
                cells[3 * key] = endNanos;
            }
            cells[3 * key + (endNanos == cells[3 * key] ? 1 : 2)] += cost;
            handled++;
            return 0;
        }

        @Override
        public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
            charge(key, nowNanos, window.countsRejected() ? cost : 0);
        }

        @Override
        protected long shortfallNanos(int key, long nowNanos, long cost) {
            return cost > capacity ? Durations.NEVER : UNKNOWN;
        }

        /** The higher count of the two windows that may be open. */
        @Override
        protected Spent spent(int key, long nowNanos) {
            long slowest = countUntil(key, grid.endAfter(nowNanos));
            return Spent.of(Math.max(slowest, countUntil(key, fastestNodesEndNanos(nowNanos))));
        }

        @Override
        protected void carry(int key, long nowNanos, Spent spent) {
            cells[3 * key] = fastestNodesEndNanos(nowNanos);
            Arrays.fill(cells, 3 * key + 1, 3 * key + 3, Math.max(0, spent.whole()));
        }

        @Override
        public long nextEdgeNanos(int key, long nowNanos) {
            return grid.endAfter(nowNanos);
        }

        @Override
        void explainFault(int key, long nowNanos, Calculation calculation) {
            explainClock(calculation);
            calculation.addTime("limiter.step.nodesWindowEnds", endNanos(key, nowNanos));
        }
    }
}
