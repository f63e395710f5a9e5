package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;

/**
 * Per key: the first heartbeat not yet applied, or 0 before the first request; the tokens, as a double; and the time up
 * to which the refill has been credited.
 */
final class HeartbeatBucket extends Heartbeat {
    private static final int WIDTH = 3;
    private static final int NEXT_BEAT = 0;
    private static final int TOKENS = 1;
    private static final int CREDITED = 2;
    private static final int NOT_PLAIN = -1;

    private final long limit;
    private final double tokensPerTick;
    private final double step;
    private final RepeatedSum refill;

    /** From index n on, the next three add up to n steps. */
    private final double[] steps;

    /** What {@link #look} found, held here so that it allocates nothing. */
    private double tokens;

    private long creditedNanos;

    HeartbeatBucket(Settings settings, Context context) {
        super(settings, context, WIDTH);
        limit = settings.get(AspNetTokenBucket.TOKEN_LIMIT);
        long periodTicks = settings.get(AspNetTokenBucket.PERIOD) / TICK;
        tokensPerTick = (double) settings.get(AspNetTokenBucket.TOKENS_PER_PERIOD) / periodTicks;
        step = earned(BEAT);
        refill = new RepeatedSum(step);
        steps = new double[] {0, 0, 0, step, step, step};
    }

    private double earned(long nanos) {
        long ticks = nanos / TICK;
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
            tokens = refill.sum() < limit ? refill.sum() : (double) limit;
            creditedNanos = beat + beats * BEAT;
        }
        if (beat == 0 || (tokens == limit && nowNanos >= deletionNanos(creditedNanos))) {
            tokens = (double) limit;
            creditedNanos = nowNanos;
        }
    }

    /** Stores what {@link #look} found, less the tokens spent. */
    private void store(int key, long nowNanos, int spent) {
        cells[WIDTH * key + NEXT_BEAT] = beatAtOrAfter(nowNanos + 1);
        cells[WIDTH * key + TOKENS] = Double.doubleToRawLongBits(tokens - spent);
        cells[WIDTH * key + CREDITED] = creditedNanos;
    }

    @Override
    public long free(int key, long nowNanos) {
        look(key, nowNanos);
        return (long) tokens;
    }

    @Override
    int tryTake(int key, long nowNanos, int wanted) {
        long sinceNanos = nowNanos - cells[WIDTH * key + CREDITED];
        int taken = sinceNanos < 4 * BEAT ? takeAfter(key, (int) sinceNanos / (int) BEAT, wanted) : NOT_PLAIN;
        if (taken == NOT_PLAIN) {
            look(key, nowNanos);
            taken = Math.min((int) tokens, wanted);
            store(key, nowNanos, taken);
        }
        return taken;
    }

    /** A loop that calls nothing takes half as long, so it goes as far as it can. */
    @Override
    public void takeTurns(int[] keys, int from, int to, long nowNanos, int[] served) {
        int i = from;
        for (; i < to && cells[WIDTH * keys[i] + CREDITED] == nowNanos - BEAT; i++) {
            int taken = takeAfter(keys[i], 1, waiters().size(keys[i]));
            if (taken == NOT_PLAIN) {
                break;
            }
            served[i] = taken;
        }
        super.takeTurns(keys, i, to, nowNanos, served);
    }

    /**
     * A short cut for a busy key, which has missed at most three beats. How many cannot be predicted, so it adds zeros for
     * the rest. It is not plain if the bucket is full before the last.
     */
    private int takeAfter(int key, int beats, int wanted) {
        int at = WIDTH * key;
        long credited = cells[at + CREDITED];
        double last = steps[beats + 2];
        double beforeLast = Double.longBitsToDouble(cells[at + TOKENS]) + steps[beats] + steps[beats + 1];
        if (beforeLast >= limit || !creditsOneStep(key)) {
            return NOT_PLAIN;
        }
        double held = Math.min(beforeLast + last, (double) limit);
        int taken = Math.min((int) held, wanted);
        cells[at + NEXT_BEAT] = credited + (beats + 1) * BEAT;
        cells[at + TOKENS] = Double.doubleToRawLongBits(held - taken);
        cells[at + CREDITED] = credited + beats * BEAT;
        return taken;
    }

    /** Not so for a limiter that is new, or that has stood full. */
    private boolean creditsOneStep(int key) {
        return cells[WIDTH * key + NEXT_BEAT] - cells[WIDTH * key + CREDITED] == BEAT;
    }

    @Override
    public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {
        look(key, nowNanos);
        store(key, nowNanos, 0);
    }

    /** The first beat after now at which there are this many tokens. */
    private long beatWith(int key, long nowNanos, long wanted) {
        look(key, nowNanos);
        long beat = beatAtOrAfter(nowNanos + 1);
        long most = (UNKNOWN - 1 - beat) / BEAT;
        return beat + BEAT * refill.add(tokens + earned(beat - creditedNanos), most, (double) wanted);
    }

    @Override
    public long nextTurnNanos(int key, long nowNanos) {
        long beat = cells[WIDTH * key + NEXT_BEAT];
        boolean atOnce = nowNanos < beat
                && creditsOneStep(key)
                && Double.longBitsToDouble(cells[WIDTH * key + TOKENS]) + step >= 1;
        return atOnce ? beat : beatWith(key, nowNanos, 1);
    }

    @Override
    public long resetNanos(int key, long nowNanos, long full) {
        return free(key, nowNanos) == limit ? 0 : beatWith(key, nowNanos, limit) - nowNanos;
    }

    @Override
    public double gauge(int key, long nowNanos) {
        look(key, nowNanos);
        return tokens;
    }

    @Override
    public long storedNumbers(int key) {
        return 2 + mostHeld(key);
    }

    @Override
    public Mechanism mechanism(int key, long nowNanos) {
        look(key, nowNanos);
        return new Mechanism.Tokens(tokens, limit, tokens % 1);
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Calculation working) {
        double now = gauge(key, nowNanos);
        long uncreditedNanos = beatAtOrAfter(nowNanos + 1) - creditedNanos;
        working.previousNanos()
                .ifPresent(last -> working.add("Tokens after the last request", gauge(key, last))
                        .add("+ " + Words.count(nowNanos / BEAT - last / BEAT, "heartbeat"), now - gauge(key, last)));
        TokenBucket.explainTokens(now, 1, working);
        if (uncreditedNanos > BEAT) {
            working.addTime("The next heartbeat credits", uncreditedNanos);
        }
        explainBeat(key, nowNanos, working);
    }
}
