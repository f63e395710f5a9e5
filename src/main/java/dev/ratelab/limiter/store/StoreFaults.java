package dev.ratelab.limiter.store;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.ArrayLimiter;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Section;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.text.Message;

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
            Param.withDefault("latency", Kinds.DURATION, 0L, "limiter.store.fields.latencyHelp");
    public static final Param<Update> UPDATE = Param.choice("update", Update.ATOMIC, "limiter.store.fields.updateHelp");
    public static final Param<Double> CRASHES =
            Param.withDefault("crashes", Kinds.SHARE, 0.0, "limiter.store.fields.crashesHelp");
    public static final Param<Long> SKEW =
            Param.withDefault("skew", Kinds.DURATION, 0L, "limiter.store.fields.skewHelp");
    public static final Param<Long> DOWN_FROM =
            Param.withDefault("downFrom", Kinds.DURATION, 0L, "limiter.store.fields.downFromHelp");
    public static final Param<Long> DOWN_FOR =
            Param.withDefault("downFor", Kinds.DURATION, 0L, "limiter.store.fields.downForHelp");
    public static final Param<Failure> FAIL = Param.choice("fail", Failure.CLOSED, "limiter.store.fields.failHelp");

    public static final Section SECTION =
            Section.of("limiter.store.fields.noun", LATENCY, UPDATE, CRASHES, SKEW, DOWN_FROM, DOWN_FOR, FAIL);

    /** Refuses a limiter that has no such recipe. */
    public void check(Spec<Algorithm> limiter) {
        Shape shape = limiter.type().shape(limiter.settings());
        // The recipes describe what these two algorithms store. Another algorithm of the same shape stores something
        // else.
        boolean counter =
                limiter.type().equals(new FixedWindow()) && !limiter.settings().has(FixedWindow.BLOCK);
        boolean bucket = limiter.type().equals(new TokenBucket()) && shape.forgets();
        boolean concurrency = shape instanceof Shape.Concurrency;
        boolean longerThanSkew = shape instanceof Shape.Window window && settings.get(SKEW) < window.lengthNanos();

        need(!limiter.type().queues(limiter.settings()), Message.of("limiter.check.faultsWithQueue"));
        need(!concurrency || settings.get(DOWN_FOR) == 0, Message.of("limiter.check.outageNeedsRate"));
        need(!skewed() || update() == Update.ATOMIC, Message.of("limiter.check.skewNeedsAtomic"));
        need(
                !skewed() || bucket || (counter && shape.followsClock() && longerThanSkew),
                Message.of("limiter.check.skewLimiter"));
        switch (update()) {
            case ATOMIC -> {}
            case READ_WRITE -> need(counter || bucket, Message.of("limiter.check.readWriteLimiter"));
            case INCR_DECR ->
                need(
                        (counter && shape.ignoresRejections()) || concurrency,
                        Message.of("limiter.check.incrDecrLimiter"));
            case INCR_EXPIRE -> need(counter && !shape.followsClock(), Message.of("limiter.check.incrExpireLimiter"));
        }
    }

    private static void need(boolean holds, Message otherwise) {
        if (!holds) {
            throw new InputException(otherwise);
        }
    }

    private Update update() {
        return settings.get(UPDATE);
    }

    /** Whether the rules decide as they would in one process, while the store is up. */
    public boolean atomic() {
        return update() == Update.ATOMIC && !skewed();
    }

    public boolean skewed() {
        return settings.get(SKEW) > 0;
    }

    /** The limiter as these nodes see it through the store. */
    public Limiter create(Spec<Algorithm> limiter, Limiter.Context context, int nodeCount, long seed) {
        // Only a node that sends an INCR and then a second command can crash between them.
        double crashShare = update() == Update.INCR_DECR || update() == Update.INCR_EXPIRE ? settings.get(CRASHES) : 0;
        StoreNodes nodes = new StoreNodes(nodeCount, settings.get(LATENCY), settings.get(SKEW), crashShare, seed);
        Shape shape = limiter.type().shape(limiter.settings());
        if (shape instanceof Shape.Concurrency concurrency) {
            return new LeakingPermits(concurrency, context, nodes);
        }
        Limiter inner =
                atomic() ? limiter.type().create(limiter.settings(), context) : nonAtomic(shape, context, nodes);
        return new RemoteStoreLimiter((ArrayLimiter) inner, this, context);
    }

    private Limiter nonAtomic(Shape shape, Limiter.Context context, StoreNodes nodes) {
        if (!(shape instanceof Shape.Window window)) {
            return new NonAtomicBucket((Shape.Bucket) shape, context, nodes);
        }
        return switch (update()) {
            case ATOMIC -> new NonAtomicCounter.Skewed(window, context, nodes);
            case READ_WRITE -> new NonAtomicCounter.GetThenSet(window, context, nodes);
            case INCR_DECR -> new NonAtomicCounter.IncrThenDecr(window, context, nodes);
            case INCR_EXPIRE -> new NonAtomicCounter.IncrThenExpire(window, context, nodes);
        };
    }
}
