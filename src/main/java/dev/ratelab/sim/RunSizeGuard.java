package dev.ratelab.sim;

import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.traffic.PatternEmitter;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.pattern.Arrivals;
import java.util.List;

/** Holds a run to the limit on requests. Retries and users cannot be counted ahead, so their pace is projected. */
final class RunSizeGuard {
    private static final long LIMIT = InputLimits.GENERATED_REQUESTS;
    private static final long SAMPLE = 10_000_000;

    /** A projection is rough, so only a run that is bound for this many is refused before it gets to the limit. */
    private static final double FAR_PAST = 2.0 * LIMIT;

    private RunSizeGuard() {}

    static void check(Traffic traffic, long attempts, long openLoopRequests, long nowNanos) {
        // Random traffic may pass its expected count by a little, which is no reason to refuse it.
        if (attempts > LIMIT + LIMIT / 100) {
            throw refusal("passes");
        }
        long reactions = attempts - openLoopRequests;
        if (reactions > SAMPLE
                && (traffic.crowds().isEmpty()
                        ? (double) attempts / openLoopRequests * traffic.expected() > FAR_PAST
                        : crowdsGoFarPast(traffic, reactions, nowNanos))) {
            throw refusal("is on course to go far past");
        }
    }

    private static boolean crowdsGoFarPast(Traffic traffic, long attempts, long nowNanos) {
        List<PatternEmitter> emitters = traffic.crowds();
        long users = emitters.stream().mapToLong(each -> crowd(each).users()).sum();
        long dueNanos = (long) (FAR_PAST / attempts * nowNanos);
        // Users who start together have no pace until each has asked several times.
        return attempts > 10 * users
                && dueNanos < traffic.endNanos()
                && emitters.stream().allMatch(each -> stillBusy(each, dueNanos, LIMIT / users));
    }

    /** Whether its middle user still sends at this time, after this many requests. */
    private static boolean stillBusy(PatternEmitter emitter, long nanos, long sent) {
        long ownNanos = nanos - emitter.fromNanos();
        return ownNanos >= 0
                && nanos < emitter.untilNanos()
                && crowd(emitter).activeFrom(crowd(emitter).users() / 2, sent, ownNanos) == ownNanos;
    }

    private static Arrivals.Crowd crowd(PatternEmitter emitter) {
        return (Arrivals.Crowd) emitter.arrivals();
    }

    private static InputException refusal(String how) {
        return new InputException("the run " + how + " the limit of " + Numbers.grouped(LIMIT)
                + " requests; lower the attempts, users or duration");
    }
}
