package dev.ratelab.sim;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.RandomStream;
import dev.ratelab.sim.Events.Event;
import dev.ratelab.traffic.Retry;

/** How clients react to what they are told: with a retry, or in a closed loop with their next request. */
final class ClientBehaviour {
    private final Events events;
    private final AttemptPool attempts;
    private final ClosedLoopUsers users;
    private final RandomStream jitter;
    private int nextClosedLoopId;

    ClientBehaviour(RunSetup setup, Events events, AttemptPool attempts) {
        this.events = events;
        this.attempts = attempts;
        jitter = new RandomStream(setup.traffic().recipe().seed(), "/retries");
        users = new ClosedLoopUsers(setup.traffic());
        nextClosedLoopId = setup.firstClosedLoopId();
        for (int user = 0; user < users.users(); user++) {
            wake(user, users.firstNanos(user));
        }
    }

    /** Makes the attempt a closed-loop user's next request. */
    void send(int user, long nowNanos, SimulatedAttempt attempt) {
        users.send(user, nowNanos, attempt);
        attempt.id = nextClosedLoopId++;
    }

    /** The client learns how its attempt ended, unless it has already stopped waiting. */
    void reply(SimulatedAttempt attempt, Reply reply, long advisedNanos, long nowNanos, Observer observer) {
        if (attempt.answered) {
            return;
        }
        attempt.answered = true;
        Retry retry = attempt.retry;
        boolean last = reply == Reply.SERVED || attempt.attempt + 1 >= retry.attempts();
        observer.replied(attempt, reply, last, nowNanos);
        if (!last) {
            SimulatedAttempt again = attempts.take();
            again.copyFrom(attempt);
            again.answered = false;
            again.holds = 0;
            again.attempt++;
            again.backoffNanos = retry.waitNanos(attempt.attempt, attempt.backoffNanos, advisedNanos, jitter);
            again.timeNanos = ExactMath.plus(nowNanos, again.backoffNanos);
            again.deadlineNanos = Durations.NEVER;
            events.schedule(Event.RETRY, again, again.timeNanos);
        } else if (attempt.user >= 0) {
            wake(attempt.user, users.nextNanos(attempt, nowNanos));
        }
    }

    private void wake(int user, long nanos) {
        if (nanos != Durations.NEVER) {
            events.add(Event.USER, user, nanos);
        }
    }

    void copyFrom(ClientBehaviour other) {
        users.copyFrom(other.users);
        jitter.copyFrom(other.jitter);
        nextClosedLoopId = other.nextClosedLoopId;
    }

    long heapBytes() {
        return 4L * users.users();
    }
}
