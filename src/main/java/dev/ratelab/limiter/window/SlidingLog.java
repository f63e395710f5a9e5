package dev.ratelab.limiter.window;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.HeapGuard;
import dev.ratelab.model.Param;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Remembers when each request came, and counts those in (now − window, now]. It is the only limiter that keeps "N per
 * period" in every period, and pays for that with a timestamp per request.
 */
public record SlidingLog() implements Windowed {
    private static final int SLICES = 60;

    @Override
    public String type() {
        return "sliding-log";
    }

    @Override
    public Message title() {
        return Message.of("limiter.window.fields.slidingLogTitle");
    }

    @Override
    public Message summary() {
        return Message.of("limiter.window.fields.slidingLogSummary");
    }

    @Override
    public List<Param<?>> params() {
        return List.of(LIMIT, WINDOW, COUNT_REJECTED);
    }

    @Override
    public Shape shape(Settings settings) {
        return new Shape.Window(
                settings.get(LIMIT),
                settings.get(WINDOW),
                Shape.Fit.EXACT,
                Shape.Counting.LOG,
                settings.get(COUNT_REJECTED));
    }

    @Override
    public Optional<Param<Long>> capacityParam() {
        return Optional.of(LIMIT);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new Log(settings, context);
    }

    public static class Log extends ExpiringCounts {
        /** One array that doubles needs much spare room, so the runs on all cores may take a sixteenth of the heap this way. */
        private static final long MOST_SHARED = HeapGuard.pairsPerCore(16);

        private final boolean countRejected;

        /** Holds the entries for as long as there have only been batches. */
        private @Nullable SharedLog shared;

        private boolean inRows;

        public Log(Settings settings, Context context) {
            super(settings, context);
            countRejected = settings.get(COUNT_REJECTED);
        }

        /** What a request of this cost counts for. */
        public long weight(long cost) {
            return cost;
        }

        public long expiryNanos(long nowNanos) {
            return nowNanos + windowNanos;
        }

        @Override
        public final boolean fits(int key, long nowNanos, long cost) {
            return super.fits(key, nowNanos, weight(cost));
        }

        @Override
        public final long charge(int key, long nowNanos, long cost) {
            count(key, nowNanos, weight(cost), expiryNanos(nowNanos), false);
            return 0;
        }

        @Override
        public final void decideAll(RequestBlock block, int fromRow, int toRow, int keyMask, long[] verdicts) {
            if (inRows || (shared != null && shared.size() + toRow - fromRow > MOST_SHARED)) {
                super.decideAll(block, fromRow, toRow, keyMask, verdicts);
                return;
            }
            SharedLog log = shared == null ? new SharedLog(keys()) : shared;
            shared = log;
            for (int row = fromRow; row < toRow; row++) {
                int key = block.client[row] & keyMask;
                long weight = weight(block.cost[row]);
                verdicts[row] = (limit - log.used(key, block.timeNanos[row]) - weight) >> 63;
                if (countRejected || verdicts[row] == 0) {
                    log.add(key, (int) weight, expiryNanos(block.timeNanos[row]));
                }
            }
        }

        @Override
        final void fillRows() {
            inRows = true;
            SharedLog log = shared;
            if (log != null) {
                shared = null;
                log.drainTo((key, cost, expiryNanos) -> count(key, 0, cost, expiryNanos, false));
                for (int key = 0; key < keys(); key++) {
                    rows.hasHeld(key, log.mostHeld(key));
                }
            }
        }

        @Override
        public final long mostHeld(int key) {
            return shared == null ? super.mostHeld(key) : shared.mostHeld(key);
        }

        @Override
        public final void copyFrom(Limiter other) {
            super.copyFrom(other);
            Log log = (Log) other;
            inRows = log.inRows;
            shared = log.shared == null ? null : log.shared.copy();
        }

        @Override
        public final long heapBytes() {
            return super.heapBytes() + (shared == null ? 0 : shared.heapBytes());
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
        }

        @Override
        public long storedNumbers(int key) {
            return mostHeld(key);
        }

        @Override
        public Mechanism mechanism(int key, long nowNanos) {
            List<Long> slices = new ArrayList<>();
            for (int i = 0; i < SLICES; i++) {
                slices.add(expiringBetween(
                        key,
                        nowNanos + ExactMath.mulDiv(windowNanos, i, SLICES),
                        nowNanos + ExactMath.mulDiv(windowNanos, i + 1L, SLICES)));
            }
            return new Mechanism.Log(slices, used(key, nowNanos), limit);
        }

        @Override
        public void explain(int key, long nowNanos, long cost, Calculation working) {
            explainCount(
                    (countRejected ? "Sent" : "Counted") + " in the last " + Durations.label(windowNanos),
                    key,
                    nowNanos,
                    cost,
                    working);
        }
    }
}
