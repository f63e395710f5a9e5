package dev.ratelab.sim;

import dev.ratelab.model.Durations;
import dev.ratelab.model.EventQueue;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.RandomStream;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Part;
import dev.ratelab.model.field.Section;
import dev.ratelab.model.field.Settings;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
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

    /**
     * A request that waits for a worker, with the times that are planned for it.
     *
     * @param factor how its service time compares with the mean
     */
    record Job(
            int ticket, long ownDurationNanos, double factor, long timeoutAtNanos, long startNanos, long doneNanos) {}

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

    private final Deque<Job> waiting = new ArrayDeque<>();

    Backend(Settings settings, long seed) {
        stages = CHANGES.timeline(settings).stream().map(Terms::of).toList();
        random = new RandomStream(seed, "/backend");
    }

    /** Takes a request and returns when it will be done, or {@link #FULL}. */
    long enter(int ticket, long nowNanos, long ownDurationNanos) {
        dropStarted(nowNanos);
        Terms terms = stages.get(stage);
        if (freeAtNanos(nowNanos) > nowNanos && waiting.size() >= terms.queue()) {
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
        while (!waiting.isEmpty() && waiting.getFirst().startNanos() <= nowNanos) {
            waiting.removeFirst();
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
            waiting.addLast(new Job(ticket, ownDurationNanos, factor, timeoutAtNanos, startNanos, doneNanos));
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
        List<Job> jobs = List.copyOf(waiting);
        waiting.clear();
        takeBackPromises(jobs, nowNanos);
        List<Job> replanned = new ArrayList<>();
        for (Job job : jobs) {
            long startNanos = freeAtNanos(nowNanos);
            long doneNanos = plan(job.ticket(), nowNanos, job.ownDurationNanos(), job.factor(), job.timeoutAtNanos());
            if (job.timeoutAtNanos() > nowNanos) {
                replanned.add(new Job(
                        job.ticket(),
                        job.ownDurationNanos(),
                        job.factor(),
                        job.timeoutAtNanos(),
                        startNanos,
                        doneNanos));
            }
        }
        return replanned;
    }

    /** Leaves each worker with only the request that it is working on, and lets the surplus workers go. */
    private void takeBackPromises(List<Job> jobs, long nowNanos) {
        // Each waiting request had moved one worker's time from its own start to its own end.
        Map<Long, Integer> workersByTime = new TreeMap<>();
        for (; busyUntil.size() > 0; busyUntil.removeFirst()) {
            workersByTime.merge(busyUntil.nextDue(), 1, Integer::sum);
        }
        leavingWorkers.forEach((long nanos) -> workersByTime.merge(nanos, 1, Integer::sum));
        leavingWorkers.clear();
        for (Job job : jobs) {
            workersByTime.merge(job.doneNanos(), -1, Integer::sum);
            workersByTime.merge(job.startNanos(), 1, Integer::sum);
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
        waiting.clear();
        waiting.addAll(other.waiting);
    }

    long heapBytes() {
        return busyUntil.heapBytes() + 64L * waiting.size();
    }
}
