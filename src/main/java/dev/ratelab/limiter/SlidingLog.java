package dev.ratelab.limiter;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Exact;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import java.util.ArrayList;
import java.util.List;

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
    public String title() {
        return "Sliding log";
    }

    @Override
    public String summary() {
        return "Remembers every request, and counts exactly those in the trailing window.";
    }

    @Override
    public List<Param<?>> params() {
        return List.of(LIMIT, WINDOW, COUNT_REJECTED);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new Log(settings, context);
    }

    static class Log extends ExpiringCounts {
        private final boolean countRejected;

        Log(Settings settings, Context context) {
            super(settings, context);
            countRejected = settings.get(COUNT_REJECTED);
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            count(key, nowNanos, cost, nowNanos + windowNanos, false);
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
        }

        @Override
        long storedNumbers(int key) {
            return rows.mostHeld(key);
        }

        @Override
        public Mechanism mechanism(int key, long nowNanos) {
            List<Long> slices = new ArrayList<>();
            for (int i = 0; i < SLICES; i++) {
                slices.add(expiringBetween(
                        key,
                        nowNanos + Exact.mulDiv(windowNanos, i, SLICES),
                        nowNanos + Exact.mulDiv(windowNanos, i + 1L, SLICES)));
            }
            return new Mechanism.Log(slices, used(key, nowNanos), limit);
        }

        @Override
        public void explain(int key, long nowNanos, long cost, Working working) {
            explainCount(
                    (countRejected ? "Sent" : "Counted") + " in the last " + Durations.label(windowNanos),
                    key,
                    nowNanos,
                    cost,
                    working);
        }
    }
}
