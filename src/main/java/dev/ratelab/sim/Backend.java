package dev.ratelab.sim;

import dev.ratelab.model.Durations;
import dev.ratelab.model.EventQueue;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.LongRing;
import dev.ratelab.model.RandomStream;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Part;
import dev.ratelab.model.field.Section;
import dev.ratelab.model.field.Settings;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Workers behind a first-come, first-served queue. Like most servers it finishes work whose client has given up, which
 * is how overload turns into collapse. That also means a request's finish is known as soon as it enters.
 */
public final class Backend {
    /** The distribution of service times. */
    public enum Service {
        EXPONENTIAL,
        CONSTANT,
        LOG_NORMAL
    }

    public static final Param<Long> WORKERS =
            Param.required("workers", new Kind.Count(1, 1_000_000), "4", "sim.fields.backendWorkersHelp");
    public static final Param<Service> SERVICE =
            Param.choice("service", Service.EXPONENTIAL, "sim.fields.backendServiceHelp");
    public static final Param<Long> TIME =
            Param.optional("time", Kinds.POSITIVE_DURATION, "sim.fields.backendTimeHelp");
    public static final Param<Long> QUEUE =
            Param.withDefault("queue", new Kind.Count(0, InputLimits.COST), 1000L, "sim.fields.backendQueueHelp");
    public static final Param<Long> TIMEOUT =
            Param.optional("timeout", Kinds.POSITIVE_DURATION, "sim.fields.backendTimeoutHelp");
    public static final Part.Changes CHANGES =
            new Part.Changes(List.of(WORKERS, SERVICE, TIME, QUEUE, TIMEOUT), "sim.fields.backendChangesHelp");
    public static final Section SECTION =
            Section.of("sim.fields.backendNoun", WORKERS, SERVICE, TIME, QUEUE, TIMEOUT, CHANGES);

    /** The answer of {@link #enter} when the queue is full. */
    static final long FULL = -1;

    /** A waiting request whose response a change has moved. */
    record Job(int ticket, long timeoutAtNanos, long doneNanos) {}

    private static final int VALUES_PER_WAITER = 6;

    /** The settings between two changes. A mean below zero stands for each request's own duration. */
    private record Terms(long fromNanos, long workers, long queue, Service service, long meanNanos, long timeoutNanos) {
        static Terms of(Part.Stage stage) {
            Settings settings = stage.settings();
            return new Terms(
                    stage.fromNanos(),
                    settings.get(WORKERS),
                    settings.get(QUEUE),
                    settings.get(SERVICE),
                    settings.find(TIME).orElse(-1L),
                    settings.find(TIMEOUT).orElse(Durations.NEVER));
        }
    }

    private final List<Terms> stages;
    private final RandomStream random;
    private int stage;

    /** When each worker will have done all the requests that it has or is promised to. */
    private final EventQueue busyUntil = new EventQueue();

    /** When the workers that a change took away will finish their last requests. */
    private final LongList leavingWorkers = new LongArrayList();

    /** For each waiting request: its start, its end, its ticket, its own duration, its random factor and its timeout. */
    private final LongRing waiting = new LongRing();

    Backend(Settings settings, long seed) {
        stages = CHANGES.timeline(settings).stream().map(Terms::of).toList();
        random = new RandomStream(seed, "/backend");
    }

    /** Takes a request and returns when it will be done, or {@link #FULL}. */
    long enter(int ticket, long nowNanos, long ownDurationNanos) {
        dropStarted(nowNanos);
        Terms terms = stages.get(stage);
        if (freeAtNanos(nowNanos) > nowNanos && waiting.size() / VALUES_PER_WAITER >= terms.queue()) {
            return FULL;
        }
        double factor = switch (terms.service()) {
            case CONSTANT -> 1;
            case EXPONENTIAL -> random.exponential();
            case LOG_NORMAL -> StrictMath.exp(random.normal() - 0.5);
        };
        return plan(ticket, nowNanos, ownDurationNanos, factor, timeoutAtNanos(nowNanos));
    }

    /** When a request that enters now gets 504 if it is not done. */
    long timeoutAtNanos(long nowNanos) {
        return ExactMath.plus(nowNanos, stages.get(stage).timeoutNanos());
    }

    private void dropStarted(long nowNanos) {
        while (!waiting.isEmpty() && waiting.first() <= nowNanos) {
            for (int i = 0; i < VALUES_PER_WAITER; i++) {
                waiting.removeFirst();
            }
        }
    }

    private long freeAtNanos(long nowNanos) {
        return busyUntil.size() < stages.get(stage).workers() ? nowNanos : Math.max(nowNanos, busyUntil.nextDue());
    }

    /** Gives the request to the worker that is free first, and returns when it will be done. */
    private long plan(int ticket, long nowNanos, long ownDurationNanos, double factor, long timeoutAtNanos) {
        long startNanos = freeAtNanos(nowNanos);
        if (busyUntil.nextDue() <= startNanos) {
            busyUntil.removeFirst();
        }
        long meanNanos = stages.get(stage).meanNanos();
        long doneNanos = ExactMath.plus(startNanos, (long) (factor * (meanNanos < 0 ? ownDurationNanos : meanNanos)));
        busyUntil.add(doneNanos, 0, 0);
        if (startNanos > nowNanos) {
            waiting.addLast(startNanos);
            waiting.addLast(doneNanos);
            waiting.addLast(ticket);
            waiting.addLast(ownDurationNanos);
            waiting.addLast(Double.doubleToRawLongBits(factor));
            waiting.addLast(timeoutAtNanos);
        }
        return doneNanos;
    }

    long nextChangeNanos() {
        return stage + 1 < stages.size() ? stages.get(stage + 1).fromNanos() : Durations.NEVER;
    }

    /**
     * Work that has begun finishes as planned, and the waiting requests are planned again under the new settings. Returns
     * those of them that have not had their 504 yet.
     */
    List<Job> applyNextChange() {
        long nowNanos = stages.get(++stage).fromNanos();
        dropStarted(nowNanos);
        long[] old = new long[waiting.size()];
        Arrays.setAll(old, i -> waiting.removeFirst());
        takeBackPromises(old, nowNanos);
        List<Job> replanned = new ArrayList<>();
        for (int at = 0; at < old.length; at += VALUES_PER_WAITER) {
            int ticket = (int) old[at + 2];
            long timeoutAtNanos = old[at + 5];
            long doneNanos = plan(ticket, nowNanos, old[at + 3], Double.longBitsToDouble(old[at + 4]), timeoutAtNanos);
            if (timeoutAtNanos > nowNanos) {
                replanned.add(new Job(ticket, timeoutAtNanos, doneNanos));
            }
        }
        return replanned;
    }

    /** Leaves each worker with only the request that it is working on, and lets the surplus workers go. */
    private void takeBackPromises(long[] waiters, long nowNanos) {
        // Each waiting request had moved one worker's time from its own start to its own end.
        Map<Long, Integer> workersByTime = new TreeMap<>();
        for (; busyUntil.size() > 0; busyUntil.removeFirst()) {
            workersByTime.merge(busyUntil.nextDue(), 1, Integer::sum);
        }
        leavingWorkers.forEach((long nanos) -> workersByTime.merge(nanos, 1, Integer::sum));
        leavingWorkers.clear();
        for (int at = 0; at < waiters.length; at += VALUES_PER_WAITER) {
            workersByTime.merge(waiters[at], 1, Integer::sum);
            workersByTime.merge(waiters[at + 1], -1, Integer::sum);
        }
        workersByTime.forEach((nanos, workers) -> {
            for (int i = 0; i < workers && nanos > nowNanos; i++) {
                busyUntil.add(nanos, 0, 0);
            }
        });
        for (; busyUntil.size() > stages.get(stage).workers(); busyUntil.removeFirst()) {
            leavingWorkers.add(busyUntil.nextDue());
        }
    }

    void copyFrom(Backend other) {
        stage = other.stage;
        random.copyFrom(other.random);
        busyUntil.copyFrom(other.busyUntil);
        leavingWorkers.clear();
        leavingWorkers.addAll(other.leavingWorkers);
        waiting.copyFrom(other.waiting);
    }

    long heapBytes() {
        return busyUntil.heapBytes() + (long) Long.BYTES * waiting.size();
    }
}
