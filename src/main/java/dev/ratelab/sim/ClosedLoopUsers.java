package dev.ratelab.sim;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.traffic.PatternEmitter;
import dev.ratelab.traffic.Traffic;
import java.util.Arrays;

/** The closed-loop users of one source. Each sends a request, waits for the reply, thinks, and sends again. */
final class ClosedLoopUsers {
    /** Without this, a user with no think time whose request is rejected at once would ask for ever at one instant. */
    private static final long SHORTEST_LOOP_NANOS = Durations.MILLISECOND;

    private final PatternEmitter emitter;
    private final PatternEmitter.Draws draws;
    private final long endNanos;
    private final int[] sent;

    /** When each user has finished thinking, or never while it waits for a reply. */
    private final long[] readyNanos;

    private final RequestBlock one = new RequestBlock(1);

    ClosedLoopUsers(Traffic traffic, PatternEmitter emitter) {
        this.emitter = emitter;
        draws = emitter.draws();
        endNanos = traffic.stopNanos(emitter);
        sent = new int[emitter.users()];
        readyNanos = new long[sent.length];
    }

    int count() {
        return sent.length;
    }

    /** When the user next sends, from this time on, or never. */
    long nextNanos(int user, long nowNanos) {
        if (readyNanos[user] == Durations.NEVER) {
            return Durations.NEVER;
        }
        long nanos = emitter.nextRequestNanos(user, sent[user], Math.max(nowNanos, readyNanos[user]));
        return nanos < endNanos ? nanos : Durations.NEVER;
    }

    /** The user who sent this attempt has its last reply, and begins to think. */
    void replied(SimulatedAttempt attempt, long nowNanos) {
        readyNanos[attempt.user] =
                Math.max(ExactMath.plus(nowNanos, draws.thinkNanos(nowNanos)), attempt.timeNanos + SHORTEST_LOOP_NANOS);
    }

    /** Makes the attempt this user's next request. */
    void send(int user, long nowNanos, SimulatedAttempt attempt) {
        one.size = 0;
        draws.add(one, nowNanos, user);
        attempt.load(one, 0);
        attempt.user = user;
        sent[user]++;
        readyNanos[user] = Durations.NEVER;
    }

    /** The other source may have fewer users. */
    void copyFrom(ClosedLoopUsers other) {
        Arrays.setAll(sent, user -> user < other.count() ? other.sent[user] : 0);
        Arrays.setAll(readyNanos, user -> user < other.count() ? other.readyNanos[user] : 0);
        draws.copyFrom(other.draws);
    }
}
