package dev.ratelab.product.guava;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Settings;

/**
 * Per key: one more than the time at which the next request can pass, or 0, and the saved permits as a double. Guava
 * truncates doubles to microseconds, and that decides some requests, so the order of operations here matters.
 */
final class GuavaPermits extends Limiter {
    static final long MICROSECOND = 1000;
    private static final double COLD_FACTOR = 3;

    /** Far past the end of any run, and safe to add to. */
    private static final long LATEST_NANOS = Long.MAX_VALUE / 2;

    private final boolean warms;
    private final double gapMicros;
    private final double top;
    private final double knee;
    private final double slope;
    private final double earnMicros;

    GuavaPermits(Settings settings, Context context) {
        super(context, 2, false);
        warms = settings.has(Guava.WARMUP_PERIOD);
        gapMicros = gapMicros(settings);
        top = top(settings);
        knee = knee(settings);
        slope = (COLD_FACTOR * gapMicros - gapMicros) / (top - knee);
        earnMicros = warms ? warmupMicros(settings) / top : gapMicros;
    }

    private static double gapMicros(Settings settings) {
        return 1e6 / settings.get(Guava.PERMITS_PER_SECOND);
    }

    private static long warmupMicros(Settings settings) {
        return settings.find(Guava.WARMUP_PERIOD).orElse(0L) / MICROSECOND;
    }

    private static double knee(Settings settings) {
        return 0.5 * warmupMicros(settings) / gapMicros(settings);
    }

    /** The most permits that can be saved. */
    static double top(Settings settings) {
        double gap = gapMicros(settings);
        return settings.has(Guava.WARMUP_PERIOD)
                ? knee(settings) + 2.0 * warmupMicros(settings) / (gap + COLD_FACTOR * gap)
                : settings.get(Guava.PERMITS_PER_SECOND);
    }

    private long freeNanos(int key, long nowNanos) {
        return cells[2 * key] == 0 ? nowNanos : cells[2 * key] - 1;
    }

    private long idleMicros(int key, long nowNanos) {
        return Math.max(0, nowNanos - freeNanos(key, nowNanos)) / MICROSECOND;
    }

    private double saved(int key, long nowNanos) {
        if (cells[2 * key] == 0) {
            return warms ? top : 0;
        }
        double earned = Double.longBitsToDouble(cells[2 * key + 1]) + idleMicros(key, nowNanos) / earnMicros;
        return earned < top ? earned : top;
    }

    /** How long the next caller must wait for this cost. */
    private long debtMicros(double saved, long cost) {
        double taken = saved < cost ? saved : (double) cost;
        long micros = (long) ((cost - taken) * gapMicros);
        if (!warms) {
            return micros;
        }
        double cold = Math.max(0, saved - knee);
        double takenCold = Math.min(cold, taken);
        double bothEnds = (gapMicros + cold * slope) + (gapMicros + (cold - takenCold) * slope);
        return ExactMath.plus(micros, (long) (takenCold * bothEnds / 2.0) + (long) (gapMicros * (taken - takenCold)));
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
        cells[2 * key] =
                1 + freeNanos(key, nowNanos) + idleMicros(key, nowNanos) * MICROSECOND + nanos(debtMicros(saved, cost));
        cells[2 * key + 1] = Double.doubleToRawLongBits(saved < cost ? 0 : saved - cost);
        return 0;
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
    public long shortfallNanos(int key, long nowNanos, long cost) {
        return cells[2 * key] - 1 - nowNanos;
    }

    @Override
    public double gauge(int key, long nowNanos) {
        return saved(key, nowNanos);
    }

    @Override
    public Mechanism mechanism(int key, long nowNanos) {
        long aheadNanos = waitNanos(key, nowNanos, 1);
        return new Mechanism.Tokens(
                saved(key, nowNanos),
                (long) Math.ceil(top),
                aheadNanos > 0 ? Math.max(0, 1 - aheadNanos / (gapMicros * MICROSECOND)) : 1);
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Calculation working) {
        working.addTime("Earlier requests are paid off at", freeNanos(key, nowNanos))
                .lacking("an earlier request is still being paid for");
        if (!fits(key, nowNanos, cost)) {
            working.addTime("Still to pay", shortfallNanos(key, nowNanos, cost));
            return;
        }
        double saved = saved(key, nowNanos);
        working.add(warms ? "Saved permits, which slow it" : "Saved permits", saved)
                .add("This request takes", cost)
                .addTime("The next caller waits", nanos(debtMicros(saved, cost)));
    }
}
