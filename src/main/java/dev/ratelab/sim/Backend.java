package dev.ratelab.sim;

import dev.ratelab.model.Durations;
import dev.ratelab.model.EventQueue;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.LongRing;
import dev.ratelab.model.Param;
import dev.ratelab.model.Part;
import dev.ratelab.model.RandomStream;
import dev.ratelab.model.Section;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.List;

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
            Param.required("workers", new Kind.Count(1, 1_000_000), "4", Message.of("sim.fields.backendWorkersHelp"));
    public static final Param<Service> SERVICE =
            Param.choice("service", Service.EXPONENTIAL, Message.of("sim.fields.backendServiceHelp"));
    public static final Param<Long> TIME =
            Param.optional("time", Kinds.LENGTH, Message.of("sim.fields.backendTimeHelp"));
    public static final Param<Long> QUEUE = Param.withDefault(
            "queue", new Kind.Count(0, InputLimits.COST), 1000L, Message.of("sim.fields.backendQueueHelp"));
    public static final Param<Long> TIMEOUT =
            Param.optional("timeout", Kinds.LENGTH, Message.of("sim.fields.backendTimeoutHelp"));
    public static final Part.Changes CHANGES = new Part.Changes(
            List.of(WORKERS, SERVICE, TIME, QUEUE, TIMEOUT), Message.of("sim.fields.backendChangesHelp"));
    public static final Section SECTION = Section.of("backend", WORKERS, SERVICE, TIME, QUEUE, TIMEOUT, CHANGES);

    /** The answer of {@link #enter} when the queue is full. */
    static final long FULL = -1;

    final long timeoutNanos;
    private final long workers;
    private final long queue;
    private final Service service;
    private final long meanNanos;
    private final RandomStream dice;

    /** When each request that has a worker, or is promised one, will be done. */
    private final EventQueue busyUntil = new EventQueue();

    /** When each waiting request will start. */
    private final LongRing starts = new LongRing();

    Backend(Settings settings, long seed) {
        workers = settings.get(WORKERS);
        queue = settings.get(QUEUE);
        service = settings.get(SERVICE);
        meanNanos = settings.find(TIME).orElse(-1L);
        timeoutNanos = settings.find(TIMEOUT).orElse(Durations.NEVER);
        dice = new RandomStream(seed, "/backend");
    }

    /** Takes a request and returns when it will be done, or {@link #FULL}. */
    long enter(long nowNanos, long ownDurationNanos) {
        while (!starts.isEmpty() && starts.first() <= nowNanos) {
            starts.removeFirst();
        }
        long startNanos = nowNanos;
        if (busyUntil.size() == workers || busyUntil.nextDue() <= nowNanos) {
            startNanos = Math.max(nowNanos, busyUntil.nextDue());
            if (startNanos > nowNanos) {
                if (starts.size() >= queue) {
                    return FULL;
                }
                starts.addLast(startNanos);
            }
            busyUntil.removeFirst();
        }
        double factor = switch (service) {
            case CONSTANT -> 1;
            case EXPONENTIAL -> dice.exponential();
            case LOG_NORMAL -> StrictMath.exp(dice.normal() - 0.5);
        };
        long doneNanos = ExactMath.plus(startNanos, (long) (factor * (meanNanos < 0 ? ownDurationNanos : meanNanos)));
        busyUntil.add(doneNanos, 0, 0);
        return doneNanos;
    }

    void copyFrom(Backend other) {
        dice.copyFrom(other.dice);
        busyUntil.copyFrom(other.busyUntil);
        starts.copyFrom(other.starts);
    }

    long heapBytes() {
        return busyUntil.heapBytes() + (long) starts.size() * Long.BYTES;
    }
}
