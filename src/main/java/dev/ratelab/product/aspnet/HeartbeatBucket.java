package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.Spent;
import dev.ratelab.limiter.WaitQueue;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.field.Settings;
import dev.ratelab.text.Message;
import java.util.stream.IntStream;

/** The state of an {@link AspNetTokenBucket}. */
final class HeartbeatBucket extends ArrayLimiter implements WaitQueue.Room {
    private static final long BEAT = AspNet.HEARTBEAT_NANOS;
    private static final int WIDTH = 3;

    /** The first beat that has not been applied, or 0 before the first request. */
    private static final int NEXT_BEAT = 0;

    /** The tokens, as a double. */
    private static final int TOKENS = 1;

    /** The time up to which the refill has been credited. It stands still while the bucket is full. */
    private static final int CREDITED = 2;

    private final long limit;
    private final double tokensPerTick;
    private final RepeatedSum refill;
    private final WaitQueue queue;

    // What the last call of look found. It is held here so that the call allocates nothing.
    private double tokens;
    private long creditedNanos;

    HeartbeatBucket(Shape shape, Settings settings, Context context) {
        super(shape, context, WIDTH);
        limit = shape.capacity();
        long periodTicks = settings.get(AspNetTokenBucket.PERIOD) / AspNet.TICK_NANOS;
        tokensPerTick = (double) settings.get(AspNetTokenBucket.TOKENS_PER_PERIOD) / periodTicks;
        refill = new RepeatedSum(earned(BEAT));
        queue = Heartbeat.queue(this, settings, context);
    }

    private double earned(long nanos) {
        long ticks = nanos / AspNet.TICK_NANOS;
        return tokensPerTick * ticks;
    }

    /** Works out the key's tokens and credited time after the beats up to now, without storing them. */
    private void look(int key, long nowNanos) {
        long beat = cells[WIDTH * key + NEXT_BEAT];
        tokens = Double.longBitsToDouble(cells[WIDTH * key + TOKENS]);
        creditedNanos = cells[WIDTH * key + CREDITED];
        if (nowNanos < beat) {
            return;
        }
        if (beat != 0 && tokens < limit) {
            long beats = refill.add(tokens + earned(beat - creditedNanos), (nowNanos - beat) / BEAT, (double) limit);
            tokens = Math.min(refill.sum(), (double) limit);
            creditedNanos = beat + beats * BEAT;
        }
        if (beat == 0 || (tokens == limit && nowNanos >= Heartbeat.deletionNanos(creditedNanos))) {
            tokens = (double) limit;
            creditedNanos = nowNanos;
        }
    }

    private void store(int key, long nowNanos, double tokensLeft, long creditedUntilNanos) {
        cells[WIDTH * key + NEXT_BEAT] = Heartbeat.atOrAfter(nowNanos + 1);
        cells[WIDTH * key + TOKENS] = Double.doubleToRawLongBits(tokensLeft);
        cells[WIDTH * key + CREDITED] = creditedUntilNanos;
    }

    @Override
    public WaitQueue queue() {
        return queue;
    }

    @Override
    public boolean fits(int key, long nowNanos, long cost) {
        return remaining(key, nowNanos) > 0;
    }

    @Override
    public long remaining(int key, long nowNanos) {
        return queue.holdsBack(key) ? 0 : Math.max(0, (long) gauge(key, nowNanos));
    }

    @Override
    public long charge(int key, long nowNanos, long cost) {
        tryCharge(key, nowNanos, cost);
        return 0;
    }

    @Override
    public boolean tryCharge(int key, long nowNanos, long cost) {
        look(key, nowNanos);
        boolean fits = tokens >= 1;
        store(key, nowNanos, fits ? tokens - 1 : tokens, creditedNanos);
        return fits;
    }

    @Override
    public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
        // A limiter is made at the first request, whatever its outcome.
        look(key, nowNanos);
        store(key, nowNanos, tokens, creditedNanos);
    }

    /** The first beat after now at which there are this many tokens. */
    private long beatWith(int key, long nowNanos, long wanted) {
        look(key, nowNanos);
        long beat = Heartbeat.atOrAfter(nowNanos + 1);
        long mostBeats = (UNKNOWN - 1 - beat) / BEAT;
        return beat + BEAT * refill.add(tokens + earned(beat - creditedNanos), mostBeats, (double) wanted);
    }

    @Override
    public long nextTurnNanos(int key, long nowNanos) {
        return beatWith(key, nowNanos, 1);
    }

    @Override
    protected long shortfallNanos(int key, long nowNanos, long cost) {
        return nextTurnNanos(key, nowNanos) - nowNanos;
    }

    @Override
    public long resetNanos(int key, long nowNanos, long full) {
        return gauge(key, nowNanos) == limit ? 0 : beatWith(key, nowNanos, limit) - nowNanos;
    }

    /** The next beat still credits the time before the change, at the old rate. */
    @Override
    protected void takeStateOf(ArrayLimiter previous, long nowNanos) {
        super.takeStateOf(previous, nowNanos);
        if (previous instanceof HeartbeatBucket old && !canCopy(old)) {
            IntStream.range(0, old.keys()).filter(old::hasState).forEach(key -> {
                old.look(key, nowNanos);
                long nanosAtNewRate = (long) ((nowNanos - old.creditedNanos) * (old.tokensPerTick / tokensPerTick));
                cells[WIDTH * key + CREDITED] = nowNanos - Math.min(nanosAtNewRate, InputLimits.SIMULATED_NANOS);
            });
        }
    }

    @Override
    protected Spent spent(int key, long nowNanos) {
        return Spent.missing((double) limit, gauge(key, nowNanos));
    }

    @Override
    protected void carry(int key, long nowNanos, Spent spent) {
        store(key, nowNanos, spent.tokensLeftOf((double) limit), nowNanos);
    }

    @Override
    public double gauge(int key, long nowNanos) {
        look(key, nowNanos);
        return tokens;
    }

    @Override
    protected long storedNumbers(int key) {
        return 2;
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Calculation calculation) {
        double tokensNow = gauge(key, nowNanos);
        long uncreditedNanos = Heartbeat.atOrAfter(nowNanos + 1) - creditedNanos;
        lastRequestNanos(calculation)
                .ifPresent(last -> calculation.addRefill(
                        gauge(key, last),
                        Message.of("product.aspnet.limiter.plusHeartbeats", nowNanos / BEAT - last / BEAT),
                        tokensNow));
        calculation.addTokens(tokensNow, 1);
        if (uncreditedNanos > BEAT) {
            calculation.addTime(Message.of("product.aspnet.limiter.nextCredit"), uncreditedNanos);
        }
        Heartbeat.explainWait(queue, key, nowNanos, (long) tokensNow, calculation);
    }
}
