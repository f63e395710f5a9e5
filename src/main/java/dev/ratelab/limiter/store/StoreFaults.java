package dev.ratelab.limiter.store;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.limiter.concurrency.Concurrency;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.model.Section;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.text.Message;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;

/** What can go wrong between a cluster's nodes and the store that they share. With none of it, the store is an atomic script. */
public record StoreFaults(Settings settings) {
    /** The commands with which a node checks and charges a limit. */
    public enum Update {
        ATOMIC,
        READ_WRITE,
        INCR_DECR,
        INCR_EXPIRE
    }

    /** What a request gets while the store is down. */
    public enum Failure {
        CLOSED,
        OPEN
    }

    public static final Param<Long> LATENCY =
            Param.withDefault("latency", Kinds.OFFSET, 0L, Message.of("limiter.store.fields.storeFaultsLatencyHelp"));
    public static final Param<Update> UPDATE =
            Param.choice("update", Update.ATOMIC, Message.of("limiter.store.fields.storeFaultsUpdateHelp"));
    public static final Param<Double> CRASHES =
            Param.withDefault("crashes", Kinds.SHARE, 0.0, Message.of("limiter.store.fields.storeFaultsCrashesHelp"));
    public static final Param<Long> SKEW =
            Param.withDefault("skew", Kinds.OFFSET, 0L, Message.of("limiter.store.fields.storeFaultsSkewHelp"));
    public static final Param<Long> DOWN_FROM =
            Param.withDefault("downFrom", Kinds.OFFSET, 0L, Message.of("limiter.store.fields.storeFaultsDownFromHelp"));
    public static final Param<Long> DOWN_FOR =
            Param.withDefault("downFor", Kinds.OFFSET, 0L, Message.of("limiter.store.fields.storeFaultsDownForHelp"));
    public static final Param<Failure> FAIL =
            Param.choice("fail", Failure.CLOSED, Message.of("limiter.store.fields.storeFaultsFailHelp"));

    public static final Section SECTION =
            Section.of("faults", LATENCY, UPDATE, CRASHES, SKEW, DOWN_FROM, DOWN_FOR, FAIL);

    /** Refuses a limiter that has no such recipe. */
    public void check(Spec<Algorithm> limiter) {
        Settings own = limiter.settings();
        Algorithm type = limiter.type();
        boolean counter = type instanceof FixedWindow && !own.has(FixedWindow.BLOCK);
        boolean onClock = own.get(FixedWindow.ANCHOR) == FixedWindow.Anchor.CLOCK;
        boolean bucket = type instanceof TokenBucket
                && own.get(TokenBucket.REFILL_MODE) == TokenBucket.RefillMode.SMOOTH
                && !own.has(TokenBucket.INITIAL);
        need(!type.queues(own), "a store's faults need rules without a queue");
        need(!(type instanceof Concurrency) || settings.get(DOWN_FOR) == 0, "an outage needs rules that limit a rate");
        need(!skewed() || update() == Update.ATOMIC, "skew needs update \"atomic\"");
        need(
                !skewed() || bucket || (counter && onClock && settings.get(SKEW) < own.get(Algorithm.WINDOW)),
                "skew needs a smooth token-bucket that starts full, or a fixed-window on the clock that is longer than the skew");
        switch (update()) {
            case ATOMIC -> {}
            case READ_WRITE ->
                need(
                        counter || bucket,
                        "read-write needs a fixed-window without a block, or a smooth token-bucket that starts full");
            case INCR_DECR ->
                need(
                        (counter && !own.get(Algorithm.COUNT_REJECTED)) || type instanceof Concurrency,
                        "incr-decr needs a concurrency rule, or a fixed-window without a block or countRejected");
            case INCR_EXPIRE ->
                need(
                        counter && !onClock,
                        "incr-expire needs a fixed-window with anchor \"first-request\" and no block");
        }
    }

    private static void need(boolean holds, String otherwise) {
        if (!holds) {
            throw new InputException(otherwise);
        }
    }

    Update update() {
        return settings.get(UPDATE);
    }

    /** Whether the rules decide as they would in one process, while the store is up. */
    public boolean atomic() {
        return update() == Update.ATOMIC && !skewed();
    }

    public boolean skewed() {
        return settings.get(SKEW) > 0;
    }

    long latencyNanos() {
        return settings.get(LATENCY);
    }

    /** The limiter as these nodes see it through the store. */
    public Limiter create(Spec<Algorithm> limiter, Limiter.Context context, int nodes, long seed) {
        Settings own = limiter.settings();
        double share = settings.get(CRASHES);
        LongPredicate crashes =
                turn -> (HashCommon.murmurHash3(HashCommon.mix(seed) + turn + 1) >>> 11) < share * (1L << 53);
        if (limiter.type() instanceof Concurrency) {
            return new LeakingPermits(
                    own, context, latencyNanos(), update() == Update.INCR_DECR ? crashes : turn -> false);
        }
        long skewNanos = settings.get(SKEW);
        LongUnaryOperator ahead = turn -> nodes == 1 ? 0 : ExactMath.mulDiv(skewNanos, turn % nodes, nodes - 1L);
        Limiter inner;
        if (atomic()) {
            inner = limiter.type().create(own, context);
        } else if (limiter.type() instanceof TokenBucket) {
            inner = new NonAtomicBucket(own, context, skewed() ? 0 : latencyNanos(), ahead);
        } else {
            inner = switch (update()) {
                case ATOMIC -> new NonAtomicCounter.Skewed(own, context, ahead);
                case READ_WRITE -> new NonAtomicCounter.GetThenSet(own, context, latencyNanos());
                case INCR_DECR -> new NonAtomicCounter.IncrThenDecr(own, context, latencyNanos(), crashes);
                case INCR_EXPIRE -> new NonAtomicCounter.IncrThenExpire(own, context, latencyNanos(), crashes);
            };
        }
        return new RemoteStoreLimiter(inner, this, context);
    }
}
