package dev.ratelab.product.guava;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.Spent;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;

/**
 * Guava's {@code RateLimiter.tryAcquire}. A request passes whenever the previous one has been paid for, and the next
 * caller pays for it: at 5 a second, a cost of 5,000 passes at once and shuts the limiter for 1,000 s.
 */
public final class Guava extends Algorithm {
    public static final Param<Double> PERMITS_PER_SECOND =
            Param.required("permitsPerSecond", PER_SECOND, "1", "product.guava.limiter.permitsPerSecond");
    public static final Param<Long> WARMUP_PERIOD =
            Param.optional("warmupPeriod", Kinds.DURATION, "product.guava.limiter.warmupPeriod");
    private static final Param<?>[] PARAMS = {PERMITS_PER_SECOND, WARMUP_PERIOD};

    public Guava() {
        super("guava", "product.guava.limiter.title", "product.guava.limiter.summary", PARAMS);
        caveat = Message.of("product.guava.limiter.caveat");
    }

    @Override
    public void check(Settings settings) {
        long warmupNanos = settings.find(WARMUP_PERIOD).orElse(Durations.SECOND);
        InputException.check(warmupNanos >= Permits.MICROSECOND, "product.guava.limiter.zeroWarmup");
    }

    @Override
    public Gauge gauge(Settings settings) {
        return new Gauge(Message.of("limiter.gauge.savedPermits"), (long) Math.ceil(Permits.mostSaved(settings)));
    }

    @Override
    public Shape shape(Settings settings) {
        Rate rate = perSecond(settings.get(PERMITS_PER_SECOND));
        // A rested limiter has saved one second's permits, and one more request passes on credit.
        long capacity = settings.has(WARMUP_PERIOD) ? 1 : rate.count().longValue() + 1;
        return new Shape.Bucket(capacity, rate, Shape.Fit.ROUGH, false);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new Permits(shape(settings), settings, context);
    }

    /**
     * A key's first cell is one more than the time at which its next request can pass, or 0 for a new key. The second
     * holds its saved permits as a double. Guava truncates doubles to microseconds, and that decides some requests, so
     * the order of operations here matters.
     *
     * <p>With a warm-up, saved permits measure how cold the limiter is. Each one above a threshold takes longer than the
     * steady gap, up to three times as long.
     */
    private static final class Permits extends ArrayLimiter {
        static final long MICROSECOND = 1000;
        private static final double COLD_FACTOR = 3;

        /** Far past the end of any run, and safe to add to. */
        private static final long LATEST_NANOS = Long.MAX_VALUE / 2;

        private final boolean warms;
        private final double gapMicros;
        private final double mostSaved;
        private final double threshold;
        private final double slope;
        private final double earnMicros;

        Permits(Shape shape, Settings settings, Context context) {
            super(shape, context, 2);
            warms = settings.has(WARMUP_PERIOD);
            gapMicros = gapMicros(settings);
            mostSaved = mostSaved(settings);
            threshold = threshold(settings);
            slope = (COLD_FACTOR * gapMicros - gapMicros) / (mostSaved - threshold);
            earnMicros = warms ? warmupMicros(settings) / mostSaved : gapMicros;
        }

        private static double gapMicros(Settings settings) {
            return 1e6 / settings.get(PERMITS_PER_SECOND);
        }

        private static long warmupMicros(Settings settings) {
            return settings.find(WARMUP_PERIOD).orElse(0L) / MICROSECOND;
        }

        private static double threshold(Settings settings) {
            return 0.5 * warmupMicros(settings) / gapMicros(settings);
        }

        /** The most permits that can be saved. */
        static double mostSaved(Settings settings) {
            double gap = gapMicros(settings);
            double cold = 2.0 * warmupMicros(settings) / (gap + COLD_FACTOR * gap);
            return settings.has(WARMUP_PERIOD) ? threshold(settings) + cold : settings.get(PERMITS_PER_SECOND);
        }

        private long freeNanos(int key, long nowNanos) {
            return cells[2 * key] == 0 ? nowNanos : cells[2 * key] - 1;
        }

        private long idleMicros(int key, long nowNanos) {
            return Math.max(0, nowNanos - freeNanos(key, nowNanos)) / MICROSECOND;
        }

        private double saved(int key, long nowNanos) {
            if (cells[2 * key] == 0) {
                return warms ? mostSaved : 0;
            }
            double earned = Double.longBitsToDouble(cells[2 * key + 1]) + idleMicros(key, nowNanos) / earnMicros;
            return earned < mostSaved ? earned : mostSaved;
        }

        /** How long the next caller must wait for this cost. */
        private long debtMicros(double saved, long cost) {
            double taken = saved < cost ? saved : (double) cost;
            long micros = (long) ((cost - taken) * gapMicros);
            if (!warms) {
                return micros;
            }
            double cold = Math.max(0, saved - threshold);
            double takenCold = Math.min(cold, taken);
            double bothEnds = (gapMicros + cold * slope) + (gapMicros + (cold - takenCold) * slope);
            return ExactMath.plus(
                    micros, (long) (takenCold * bothEnds / 2.0) + (long) (gapMicros * (taken - takenCold)));
        }

        private static long nanos(long micros) {
            return Math.min(micros, LATEST_NANOS / MICROSECOND) * MICROSECOND;
        }

        @Override
        public boolean fits(int key, long nowNanos, long cost) {
            return cells[2 * key] <= nowNanos + 1;
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            double saved = saved(key, nowNanos);
            long paidNanos = freeNanos(key, nowNanos) + idleMicros(key, nowNanos) * MICROSECOND;
            store(key, paidNanos + nanos(debtMicros(saved, cost)), saved < cost ? 0 : saved - cost);
            return 0;
        }

        private void store(int key, long freeNanos, double saved) {
            cells[2 * key] = freeNanos + 1;
            cells[2 * key + 1] = Double.doubleToRawLongBits(saved);
        }

        @Override
        public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
            // Saving starts at the first request, whatever its outcome.
            if (cells[2 * key] == 0) {
                charge(key, nowNanos, 0);
            }
        }

        /** Any one cost fits or none does, so this counts the requests of cost 1 that would pass. */
        @Override
        public long remaining(int key, long nowNanos) {
            if (!fits(key, nowNanos, 1)) {
                return 0;
            }
            double saved = saved(key, nowNanos);
            return (warms ? 1 : (long) saved + 1) + (debtMicros(warms ? saved : saved % 1, 1) == 0 ? 1 : 0);
        }

        @Override
        protected long shortfallNanos(int key, long nowNanos, long cost) {
            return cells[2 * key] - 1 - nowNanos;
        }

        @Override
        protected boolean canCopy(ArrayLimiter previous) {
            Permits old = (Permits) previous;
            return old.warms == warms && old.gapMicros == gapMicros && old.mostSaved == mostSaved;
        }

        /** A limiter with a warm-up stays as warm as it was, as it does when Guava's own rate is set. */
        @Override
        protected void keepDetails(ArrayLimiter previous, int key, long nowNanos) {
            if (warms && previous instanceof Permits old && old.warms && old.hasState(key)) {
                store(key, freeNanos(key, nowNanos), old.saved(key, nowNanos) / old.mostSaved * mostSaved);
            }
        }

        /** The permits that are still being paid for, and those that are missing from the savings. */
        @Override
        protected Spent spent(int key, long nowNanos) {
            Spent owed = Spent.of(waitNanos(key, nowNanos, 1)).dividedBy(gapMicros * MICROSECOND);
            return warms ? owed : owed.plus(Spent.missing(mostSaved, saved(key, nowNanos)));
        }

        @Override
        protected void carry(int key, long nowNanos, Spent spent) {
            Spent owed = warms ? spent : spent.minus(Spent.exactly(mostSaved));
            long owedNanos = owed.times(gapMicros * MICROSECOND).whole();
            long freeNanos = nowNanos + Math.max(0, Math.min(LATEST_NANOS, owedNanos));
            store(key, freeNanos, warms ? mostSaved : Math.max(0, spent.tokensLeftOf(mostSaved)));
        }

        @Override
        public double gauge(int key, long nowNanos) {
            return saved(key, nowNanos);
        }

        @Override
        public Mechanism mechanism(int key, long nowNanos) {
            long aheadNanos = waitNanos(key, nowNanos, 1);
            double paid = aheadNanos > 0 ? Math.max(0, 1 - aheadNanos / (gapMicros * MICROSECOND)) : 1;
            return new Mechanism.Tokens(saved(key, nowNanos), (long) Math.ceil(mostSaved), paid);
        }

        @Override
        public void explain(int key, long nowNanos, long cost, Calculation calculation) {
            calculation.addTime("product.guava.limiter.paidOff", freeNanos(key, nowNanos));
            calculation.rejectedBecause("product.guava.limiter.stillPaying");
            if (!fits(key, nowNanos, cost)) {
                calculation.addTime("product.guava.limiter.stillToPay", shortfallNanos(key, nowNanos, cost));
                return;
            }
            double saved = saved(key, nowNanos);
            calculation.add(warms ? "product.guava.limiter.savedCold" : "product.guava.limiter.saved", saved);
            calculation.add("product.guava.limiter.takes", cost);
            calculation.addTime("product.guava.limiter.nextWaits", nanos(debtMicros(saved, cost)));
        }
    }
}
