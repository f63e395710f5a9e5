package dev.ratelab.sim;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.traffic.PatternEmitter;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.List;

/** The closed-loop users of one simulation, numbered across all their sources. */
final class ClosedLoopUsers {
    /** A user with no think time whose request is refused at once would otherwise ask for ever at one instant. */
    private static final long SHORTEST_LOOP_NANOS = Durations.MILLISECOND;

    private record Group(PatternEmitter emitter, PatternEmitter.Draws draws, int firstUser, long endNanos) {}

    private final List<Group> groups = new ArrayList<>();
    private final int[] sent;
    private final RequestBlock one = new RequestBlock(1);

    ClosedLoopUsers(Traffic traffic) {
        long users = 0;
        for (PatternEmitter emitter : traffic.crowds()) {
            groups.add(new Group(emitter, emitter.draws(), (int) users, traffic.stopNanos(emitter)));
            users += emitter.users();
            if (users > InputLimits.KEYS) {
                throw InputException.of("sim.problems.tooManyUsers", InputLimits.KEYS);
            }
        }
        sent = new int[(int) users];
    }

    int users() {
        return sent.length;
    }

    private Group group(int user) {
        int index = groups.size() - 1;
        while (groups.get(index).firstUser() > user) {
            index--;
        }
        return groups.get(index);
    }

    /** When the user first sends, or never. */
    long firstNanos(int user) {
        return activeFrom(group(user), user, 0);
    }

    /** When the user sends again after the reply to this attempt, or never. */
    long nextNanos(SimulatedAttempt attempt, long nowNanos) {
        Group group = group(attempt.user);
        long readyNanos = ExactMath.plus(nowNanos, group.draws().thinkNanos(nowNanos));
        return activeFrom(group, attempt.user, Math.max(readyNanos, attempt.timeNanos + SHORTEST_LOOP_NANOS));
    }

    private long activeFrom(Group group, int user, long fromNanos) {
        long nanos = group.emitter().nextRequestNanos(user - group.firstUser(), sent[user], fromNanos);
        return nanos < group.endNanos() ? nanos : Durations.NEVER;
    }

    /** Makes the attempt this user's next request. */
    void send(int user, long nowNanos, SimulatedAttempt attempt) {
        Group group = group(user);
        one.size = 0;
        group.draws().add(one, nowNanos, user - group.firstUser());
        attempt.load(one, 0);
        attempt.user = user;
        sent[user]++;
    }

    void copyFrom(ClosedLoopUsers other) {
        System.arraycopy(other.sent, 0, sent, 0, sent.length);
        for (int i = 0; i < groups.size(); i++) {
            groups.get(i).draws().copyFrom(other.groups.get(i).draws());
        }
    }
}
