package dev.ratelab.product.nginx;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.Millis;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Settings;

/** Per key: the millisecond of its last accepted request, or 0, and its excess then in thousandths of a request. */
class NginxZone extends Limiter {
    static final long ONE = 1000;

    final Millis clock;
    private final int width;
    private final long perSecond;
    private final long burst;
    private final long undelayed;

    /** After this long any excess has drained, so a longer gap need not be multiplied. */
    private final long longestMillis;

    NginxZone(Settings settings, Context context, int width) {
        super(context, width, false);
        this.width = width;
        clock = Millis.of(context);
        perSecond = Nginx.thousandthsPerSecond(settings.get(Nginx.RATE));
        burst = ONE * settings.get(Nginx.BURST);
        undelayed = settings.get(Nginx.NODELAY) ? burst : ONE * settings.get(Nginx.DELAY);
        longestMillis = millisFor(burst + ONE);
    }

    private long millisFor(long thousandths) {
        return ExactMath.mulDivUp(thousandths, 1000, perSecond);
    }

    final long lastMillis(int key) {
        return cells[width * key];
    }

    final long stored(int key) {
        return cells[width * key + 1];
    }

    final long drained(int key, long nowMillis) {
        return perSecond * Math.min(nowMillis - lastMillis(key), longestMillis) / 1000;
    }

    /** The excess that a request would leave. */
    private long excess(int key, long nowMillis) {
        return lastMillis(key) == 0 ? 0 : -ExactMath.min(drained(key, nowMillis) - stored(key) - ONE, 0);
    }

    private long delayNanos(long excess) {
        return -ExactMath.min(undelayed - excess, 0) * 1000 / perSecond * Durations.MILLISECOND;
    }

    @Override
    public final boolean fits(int key, long nowNanos, long cost) {
        return excess(key, clock.at(nowNanos)) <= burst;
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        long nowMillis = clock.at(nowNanos);
        long excess = excess(key, nowMillis);
        cells[width * key] = nowMillis;
        cells[width * key + 1] = excess;
        return delayNanos(excess);
    }

    /** Without a branch on the verdict, which cannot be predicted. */
    @Override
    public long decide(int key, long nowNanos, long cost) {
        long nowMillis = clock.at(nowNanos);
        long excess = excess(key, nowMillis);
        long refused = (burst - excess) >> 63;
        cells[width * key] = (lastMillis(key) & refused) | (nowMillis & ~refused);
        cells[width * key + 1] = (stored(key) & refused) | (excess & ~refused);
        return delayNanos(excess) | refused;
    }

    @Override
    public final long remaining(int key, long nowNanos) {
        return (burst + ONE - excess(key, clock.at(nowNanos))) / ONE;
    }

    private long untilExcessNanos(int key, long nowNanos, long most) {
        return clock.nanosOf(lastMillis(key) + millisFor(stored(key) + ONE - most)) - nowNanos;
    }

    @Override
    public final long shortfallNanos(int key, long nowNanos, long cost) {
        return untilExcessNanos(key, nowNanos, burst);
    }

    @Override
    public final long resetNanos(int key, long nowNanos, long full) {
        return excess(key, clock.at(nowNanos)) == 0 ? 0 : untilExcessNanos(key, nowNanos, 0);
    }

    @Override
    public final double gauge(int key, long nowNanos) {
        return (double) excess(key, clock.at(nowNanos)) / ONE;
    }

    @Override
    public final long storedNumbers(int key) {
        return 2;
    }

    @Override
    public final Mechanism mechanism(int key, long nowNanos) {
        return new Mechanism.Level(gauge(key, nowNanos), burst / ONE + 1, undelayed < burst);
    }

    @Override
    public final void explain(int key, long nowNanos, long cost, Calculation working) {
        long nowMillis = clock.at(nowNanos);
        long excess = excess(key, nowMillis);
        String rate = Calculation.amount((double) perSecond / ONE) + "/s";
        if (lastMillis(key) == 0) {
            working.add("Key", "not in the zone");
        } else {
            working.add("Excess after the last accepted", (double) stored(key) / ONE)
                    .add("+ this request", 1)
                    .add(
                            "− " + Numbers.grouped(nowMillis - lastMillis(key)) + " ms × " + rate
                                    + (excess == 0 ? ", to empty" : ""),
                            (double) (stored(key) + ONE - excess) / ONE);
        }
        working.add(
                        "Excess against the burst",
                        Calculation.amount((double) excess / ONE)
                                + (excess <= burst ? " ≤ " : " > ")
                                + Numbers.grouped(burst / ONE))
                .lacking(burst == 0 ? "too soon after the last, with no burst" : "the burst is used up");
        if (excess <= burst && excess > undelayed) {
            working.addTime(
                    "Wait: " + (undelayed == 0 ? "excess" : "(excess − " + undelayed / ONE + ")") + " ÷ " + rate,
                    delayNanos(excess));
        }
    }
}
