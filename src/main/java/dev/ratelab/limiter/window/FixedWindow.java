package dev.ratelab.limiter.window;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;

/**
 * Counts cost in a window and forgets it when the window ends. It is the cheapest limiter, and it lets twice the limit
 * through across an edge: 100 at 59 s and 100 at 61 s all pass a limit of 100 a minute.
 */
public record FixedWindow() implements Windowed {
    /** Where windows begin. */
    public enum Anchor {
        CLOCK,
        FIRST_REQUEST
    }

    public static final Param<Anchor> ANCHOR =
            Param.choice("anchor", Anchor.CLOCK, Message.of("limiter.window.fields.fixedWindowAnchorHelp"));
    public static final Param<Long> BLOCK =
            Param.optional("block", Kinds.LENGTH, Message.of("limiter.window.fields.fixedWindowBlockHelp"));

    @Override
    public String type() {
        return "fixed-window";
    }

    @Override
    public Message title() {
        return Message.of("limiter.window.fields.fixedWindowTitle");
    }

    @Override
    public Message summary() {
        return Message.of("limiter.window.fields.fixedWindowSummary");
    }

    @Override
    public List<Param<?>> params() {
        return List.of(LIMIT, WINDOW, ANCHOR, COUNT_REJECTED, BLOCK);
    }

    @Override
    public Shape shape(Settings settings) {
        Shape.Counting counting =
                settings.get(ANCHOR) == Anchor.CLOCK ? Shape.Counting.CLOCK : Shape.Counting.FIRST_REQUEST;
        return new Shape.Window(
                settings.get(LIMIT),
                settings.get(WINDOW),
                Shape.Fit.EXACT,
                counting,
                1,
                settings.get(COUNT_REJECTED),
                settings.find(BLOCK).orElse(0L),
                0);
    }

    @Override
    public Optional<Param<Long>> capacityParam() {
        return Optional.of(LIMIT);
    }

    @Override
    public boolean canRefund() {
        return true;
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new Counter(settings, context);
    }

    /** Per key: the window's end, the count with its sign bit set while blocked, and when the window was opened. */
    private static final class Counter extends Limiter {
        private static final long BLOCKED = Long.MIN_VALUE;

        private final long limit;
        private final ClockGrid grid;
        private final boolean followsClock;
        private final boolean countRejected;
        private final long blockNanos;

        Counter(Settings settings, Context context) {
            super(context, 3, false);
            limit = settings.get(LIMIT);
            grid = ClockGrid.of(settings.get(WINDOW), context);
            followsClock = settings.get(ANCHOR) == Anchor.CLOCK;
            countRejected = settings.get(COUNT_REJECTED);
            blockNanos = settings.find(BLOCK).orElse(0L);
        }

        private boolean open(int key, long nowNanos) {
            return nowNanos < cells[3 * key];
        }

        private long used(int key, long nowNanos) {
            return open(key, nowNanos) ? cells[3 * key + 1] & ~BLOCKED : 0;
        }

        private boolean blocked(int key, long nowNanos) {
            return open(key, nowNanos) && cells[3 * key + 1] < 0;
        }

        @Override
        public long remaining(int key, long nowNanos) {
            return blocked(key, nowNanos) ? 0 : Math.max(0, limit - used(key, nowNanos));
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            if (!open(key, nowNanos)) {
                cells[3 * key] = followsClock ? grid.endAfter(nowNanos) : nowNanos + grid.lengthNanos();
                cells[3 * key + 1] = 0;
                cells[3 * key + 2] = nowNanos;
            }
            cells[3 * key + 1] += cost;
            return 0;
        }

        @Override
        public boolean countsRejected() {
            return countRejected;
        }

        @Override
        public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
            if (countRejected) {
                charge(key, nowNanos, cost);
            }
            if (blockNanos > 0 && !hadRoom && !blocked(key, nowNanos)) {
                cells[3 * key + 1] = used(key, nowNanos) | BLOCKED;
                cells[3 * key] = nowNanos + blockNanos;
            }
        }

        @Override
        public void refund(int key, long nowNanos, long cost, long chargedNanos) {
            if (open(key, nowNanos) && !blocked(key, nowNanos) && chargedNanos >= cells[3 * key + 2]) {
                cells[3 * key + 1] -= cost;
            }
        }

        @Override
        public long storedNumbers(int key) {
            return 2;
        }

        @Override
        public long shortfallNanos(int key, long nowNanos, long cost) {
            return cost > limit ? Durations.NEVER : cells[3 * key] - nowNanos;
        }

        @Override
        public double gauge(int key, long nowNanos) {
            return (double) used(key, nowNanos);
        }

        @Override
        public long nextEdgeNanos(int key, long nowNanos) {
            if (open(key, nowNanos)) {
                return cells[3 * key];
            }
            return followsClock ? grid.endAfter(nowNanos) : Durations.NEVER;
        }

        @Override
        public Mechanism mechanism(int key, long nowNanos) {
            long end = nextEdgeNanos(key, nowNanos);
            boolean blocked = blocked(key, nowNanos);
            return new Mechanism.Counter(
                    used(key, nowNanos),
                    limit,
                    end == Durations.NEVER ? 0 : end - nowNanos,
                    blocked ? blockNanos : grid.lengthNanos(),
                    blocked);
        }

        @Override
        public void explain(int key, long nowNanos, long cost, Calculation working) {
            long end = nextEdgeNanos(key, nowNanos);
            if (blocked(key, nowNanos)) {
                working.addTime("Blocked since", end - blockNanos)
                        .addTime("Blocked until", end)
                        .lacking("still blocked");
                return;
            }
            if (end == Durations.NEVER) {
                working.add("Window", "none open");
            } else {
                working.addTime("Window ends at", end);
            }
            long used = used(key, nowNanos);
            working.add(countRejected ? "Counted, rejections too" : "Counted in this window", used)
                    .addTotal((double) used, cost, "limit", limit, fits(key, nowNanos, cost))
                    .lacking("the window is full");
        }
    }
}
