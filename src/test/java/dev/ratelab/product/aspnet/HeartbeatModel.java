package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.KeyModel;
import dev.ratelab.model.field.Settings;
import dev.ratelab.testing.Pick;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;

/** An ASP.NET Core limiter that is really woken every 100 ms, until it is deleted. */
abstract class HeartbeatModel implements KeyModel {
    private static final long BEAT = 100_000_000;

    long last;
    private boolean exists;
    private long nextBeat;
    private long idleSince;

    abstract void create();

    abstract void update(long nowNanos);

    abstract boolean full();

    abstract boolean free();

    abstract void take();

    @Override
    public final boolean hasRoom(long nowNanos, long cost) {
        for (; exists && nextBeat <= nowNanos; nextBeat += BEAT) {
            boolean wasFull = full();
            exists = !wasFull || (nextBeat - idleSince) / 100 <= 100_000_000;
            update(nextBeat);
            idleSince = wasFull ? idleSince : nextBeat;
        }
        if (!exists) {
            exists = true;
            last = nowNanos;
            idleSince = nowNanos;
            nextBeat = (nowNanos / BEAT + 1) * BEAT;
            create();
        }
        return free();
    }

    @Override
    public final long charge(long nowNanos, long cost) {
        take();
        return 0;
    }

    static KeyModel window(Settings settings, int segments) {
        long limit = settings.get(AspNet.PERMIT_LIMIT);
        return new HeartbeatModel() {
            private final Deque<Long> counts = new ArrayDeque<>();
            private long used;

            @Override
            void create() {
                counts.clear();
                counts.addAll(Collections.nCopies(segments, 0L));
            }

            @Override
            void update(long nowNanos) {
                if ((nowNanos - last) / 100 >= settings.get(Algorithm.WINDOW) / 100 / segments) {
                    last = nowNanos;
                    used -= counts.removeFirst();
                    counts.addLast(0L);
                }
            }

            @Override
            boolean full() {
                return used == 0;
            }

            @Override
            boolean free() {
                return used < limit;
            }

            @Override
            void take() {
                used++;
                counts.addLast(counts.removeLast() + 1);
            }
        };
    }

    static KeyModel bucket(Settings settings) {
        double limit = settings.get(AspNetTokenBucket.TOKEN_LIMIT).doubleValue();
        long periodTicks = settings.get(AspNetTokenBucket.PERIOD) / 100;
        double perTick = settings.get(AspNetTokenBucket.TOKENS_PER_PERIOD).doubleValue() / periodTicks;
        return new HeartbeatModel() {
            private double tokens;

            @Override
            void create() {
                tokens = limit;
            }

            @Override
            void update(long nowNanos) {
                if (!full()) {
                    long ticks = (nowNanos - last) / 100;
                    tokens = Math.min(limit, tokens + perTick * ticks);
                    last = nowNanos;
                }
            }

            @Override
            boolean full() {
                return tokens == limit;
            }

            @Override
            boolean free() {
                return tokens >= 1;
            }

            @Override
            void take() {
                tokens--;
            }
        };
    }

    /** Lengths that the model can step through, some long enough for a limiter to be deleted in between. */
    static String length(Pick pick) {
        return pick.extreme() ? pick.oneOf("100ns", "2m") : pick.oneOf(pick.duration(), "12s");
    }
}
