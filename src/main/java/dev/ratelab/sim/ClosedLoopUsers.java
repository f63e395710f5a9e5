package dev.ratelab.sim;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.traffic.PatternEmitter;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.pattern.Arrivals;
import java.util.ArrayList;
import java.util.List;

/** The closed-loop users of one simulation, numbered across all their sources. */
final class ClosedLoopUsers {
    /** A user with no think time whose request is refused at once would otherwise ask for ever at one instant. */
    private static final long SHORTEST_LOOP_NANOS = Durations.MILLISECOND;

    private record Group(
            PatternEmitter emitter, Arrivals.Crowd crowd, PatternEmitter.Draws draws, int firstUser, long endNanos) {}

    private final List<Group> groups = new ArrayList<>();
    private final int[] sent;
    private final RequestBlock one = new RequestBlock(1);

    ClosedLoopUsers(Traffic traffic) {
        long users = 0;
        for (PatternEmitter emitter : traffic.crowds()) {
            Arrivals.Crowd crowd = (Arrivals.Crowd) emitter.arrivals();
            groups.add(new Group(emitter, crowd, emitter.draws(), (int) users, traffic.stopNanos(emitter)));
            users += crowd.users();
            if (users > InputLimits.KEYS) {
                throw new InputException("the traffic has more closed-loop users than the limit of "
                        + Numbers.grouped(InputLimits.KEYS));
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

    /** When the user sends again after the reply to this flight, or never. */
    long nextNanos(SimulatedAttempt flight, long nowNanos) {
        Group group = group(flight.user);
        long readyNanos =
                ExactMath.plus(nowNanos, group.crowd().thinkNanos(group.draws().when()));
        return activeFrom(group, flight.user, Math.max(readyNanos, flight.timeNanos + SHORTEST_LOOP_NANOS));
    }

    private long activeFrom(Group group, int user, long fromNanos) {
        long zeroNanos = group.emitter().fromNanos();
        long nanos = ExactMath.plus(
                zeroNanos,
                group.crowd().activeFrom(user - group.firstUser(), sent[user], Math.max(0, fromNanos - zeroNanos)));
        return nanos < group.endNanos() ? nanos : Durations.NEVER;
    }

    /** Makes the flight this user's next request. */
    void send(int user, long nowNanos, SimulatedAttempt flight) {
        Group group = group(user);
        one.size = 0;
        group.draws().add(one, nowNanos, user - group.firstUser());
        flight.load(one, 0);
        flight.user = user;
        sent[user]++;
    }

    void copyFrom(ClosedLoopUsers other) {
        System.arraycopy(other.sent, 0, sent, 0, sent.length);
        for (int i = 0; i < groups.size(); i++) {
            groups.get(i).draws().copyFrom(other.groups.get(i).draws());
        }
    }
}
