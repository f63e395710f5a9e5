package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.Spent;
import dev.ratelab.limiter.WaitQueue;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;

/**
 * ASP.NET Core's token bucket. Under the middleware tokens trickle in at each heartbeat, and the time that the bucket
 * spent full is credited once it is used, so a rested bucket of 5 can serve 5 and then 5 more a heartbeat later.
 */
public final class AspNetTokenBucket extends AspNet {
    public static final Param<Long> TOKEN_LIMIT =
            Param.required("tokenLimit", Kinds.POSITIVE_COUNT, "10", "product.aspnet.limiter.tokenLimit");
    public static final Param<Long> TOKENS_PER_PERIOD =
            Param.required("tokensPerPeriod", Kinds.POSITIVE_COUNT, "10", "product.aspnet.limiter.tokensPerPeriod");
    public static final Param<Long> PERIOD =
            Param.required("replenishmentPeriod", Kinds.POSITIVE_DURATION, "10s", "product.aspnet.limiter.period");
    private static final Param<?>[] PARAMS = {TOKEN_LIMIT, TOKENS_PER_PERIOD, PERIOD, QUEUE_LIMIT, ORDER};

    public AspNetTokenBucket() {
        super("aspnet-token-bucket", "product.aspnet.limiter.bucket", "product.aspnet.limiter.bucketSummary", PARAMS);
    }

    @Override
    public Shape shape(Settings settings) {
        Rate rate = Rate.of(settings.get(TOKENS_PER_PERIOD), settings.get(PERIOD));
        return new Shape.Bucket(settings.get(TOKEN_LIMIT), rate, Shape.Fit.ROUGH, false);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new Bucket(shape(settings), settings, context);
    }

    private static final class Bucket extends ArrayLimiter {
        private static final long BEAT = HEARTBEAT_NANOS;
        private static final int WIDTH = 3;
        private static final int NEXT_BEAT = 0; // The first beat that is not applied yet, or 0 for a new key.
        private static final int TOKENS = 1; // A double.
        private static final int CREDITED = 2; // When the refill was last credited. A full bucket gets no credit.

        private final double tokensPerTick;
        private final RepeatedSum refill;
        private final WaitQueue queue;

        // What the last call of look found. It is held here so that the call allocates nothing.
        private double tokens;
        private long creditedNanos;

        Bucket(Shape shape, Settings settings, Context context) {
            super(shape, context, WIDTH);

            long periodTicks = settings.get(PERIOD) / TICK_NANOS;
            tokensPerTick = (double) settings.get(TOKENS_PER_PERIOD) / periodTicks;
            refill = new RepeatedSum(earned(BEAT));
            weighsCost = false;
            queue = addQueue(settings.get(QUEUE_LIMIT), settings.get(ORDER) == Order.NEWEST_FIRST);
        }

        private double earned(long nanos) {
            long ticks = nanos / TICK_NANOS;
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
            if (beat != 0 && tokens < capacity) {
                long beats =
                        refill.add(tokens + earned(beat - creditedNanos), (nowNanos - beat) / BEAT, (double) capacity);
                tokens = Math.min(refill.sum(), (double) capacity);
                creditedNanos = beat + beats * BEAT;
            }
            if (beat == 0 || (tokens == capacity && nowNanos >= deletionNanos(creditedNanos))) {
                tokens = (double) capacity;
                creditedNanos = nowNanos;
            }
        }

        private void store(int key, long nowNanos, double tokensLeft, long creditedUntilNanos) {
            cells[WIDTH * key + NEXT_BEAT] = beatAtOrAfter(nowNanos + 1);
            cells[WIDTH * key + TOKENS] = Double.doubleToRawLongBits(tokensLeft);
            cells[WIDTH * key + CREDITED] = creditedUntilNanos;
        }

        @Override
        protected long used(int key, long nowNanos) {
            return capacity - Math.max(0, (long) gauge(key, nowNanos));
        }

        @Override
        public long remaining(int key, long nowNanos) {
            return queue.holdsBack(key) ? 0 : capacity - used(key, nowNanos);
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            look(key, nowNanos);
            store(key, nowNanos, tokens >= 1 ? tokens - 1 : tokens, creditedNanos);
            return 0;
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
            long beat = beatAtOrAfter(nowNanos + 1);
            long mostBeats = (UNKNOWN - 1 - beat) / BEAT;
            return beat + BEAT * refill.add(tokens + earned(beat - creditedNanos), mostBeats, (double) wanted);
        }

        @Override
        protected long shortfallNanos(int key, long nowNanos, long cost) {
            return beatWith(key, nowNanos, 1) - nowNanos;
        }

        @Override
        public long resetNanos(int key, long nowNanos, long full) {
            return gauge(key, nowNanos) == capacity ? 0 : beatWith(key, nowNanos, capacity) - nowNanos;
        }

        /** The next beat still credits the time before the change, at the old rate. */
        @Override
        protected void keepDetails(ArrayLimiter previous, int key, long nowNanos) {
            if (previous instanceof Bucket old && old.hasState(key)) {
                old.look(key, nowNanos);
                long nanosAtNewRate = (long) ((nowNanos - old.creditedNanos) * (old.tokensPerTick / tokensPerTick));
                cells[WIDTH * key + CREDITED] = nowNanos - Math.min(nanosAtNewRate, InputLimits.SIMULATED_NANOS);
            }
        }

        @Override
        protected Spent spent(int key, long nowNanos) {
            return Spent.missing((double) capacity, gauge(key, nowNanos));
        }

        @Override
        protected void carry(int key, long nowNanos, Spent spent) {
            store(key, nowNanos, spent.tokensLeftOf((double) capacity), nowNanos);
        }

        @Override
        public double gauge(int key, long nowNanos) {
            look(key, nowNanos);
            return tokens;
        }

        @Override
        public void explain(int key, long nowNanos, long cost, Calculation calculation) {
            double tokensNow = gauge(key, nowNanos);
            long uncreditedNanos = beatAtOrAfter(nowNanos + 1) - creditedNanos;
            lastRequestNanos(calculation).ifPresent(last -> {
                long beats = nowNanos / BEAT - last / BEAT;
                calculation.addRefill(gauge(key, last), tokensNow, "product.aspnet.limiter.plusHeartbeats", beats);
            });
            calculation.addTokens(tokensNow, 1);
            if (uncreditedNanos > BEAT) {
                calculation.addTime("product.aspnet.limiter.nextCredit", uncreditedNanos);
            }
            explainWait(queue, key, nowNanos, (long) tokensNow, calculation);
        }
    }
}
