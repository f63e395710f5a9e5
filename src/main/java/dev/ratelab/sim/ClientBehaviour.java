package dev.ratelab.sim;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.RandomStream;
import dev.ratelab.sim.Events.Event;
import dev.ratelab.traffic.Retry;

/** How clients react to what they are told: with a retry, or in a closed loop with their next request. */
final class ClientBehaviour {
    private final Events events;
    private final AttemptPool flights;
    private final ClosedLoopUsers crowds;
    private final RandomStream jitter;
    private int nextClosedLoopId;

    ClientBehaviour(RunSetup setup, Events events, AttemptPool flights) {
        this.events = events;
        this.flights = flights;
        jitter = new RandomStream(setup.traffic().recipe().seed(), "/retries");
        crowds = new ClosedLoopUsers(setup.traffic());
        nextClosedLoopId = setup.firstClosedLoopId();
        for (int user = 0; user < crowds.users(); user++) {
            wake(user, crowds.firstNanos(user));
        }
    }

    /** Makes the flight a closed-loop user's next request. */
    void send(int user, long nowNanos, SimulatedAttempt flight) {
        crowds.send(user, nowNanos, flight);
        flight.id = nextClosedLoopId++;
    }

    /** The client learns how its attempt ended, unless it has already stopped waiting. */
    void reply(SimulatedAttempt flight, Reply reply, long advisedNanos, long nowNanos, Observer observer) {
        if (flight.answered) {
            return;
        }
        flight.answered = true;
        Retry retry = flight.retry;
        boolean last = reply == Reply.SERVED || flight.attempt + 1 >= retry.attempts();
        observer.replied(flight, reply, last, nowNanos);
        if (!last) {
            SimulatedAttempt again = flights.take();
            again.copyFrom(flight);
            again.answered = false;
            again.holds = 0;
            again.attempt++;
            again.backoffNanos = retry.waitNanos(flight.attempt, flight.backoffNanos, advisedNanos, jitter);
            again.timeNanos = ExactMath.plus(nowNanos, again.backoffNanos);
            again.deadlineNanos = Durations.NEVER;
            events.schedule(Event.RETRY, again, again.timeNanos);
        } else if (flight.user >= 0) {
            wake(flight.user, crowds.nextNanos(flight, nowNanos));
        }
    }

    private void wake(int user, long nanos) {
        if (nanos != Durations.NEVER) {
            events.add(Event.USER, user, nanos);
        }
    }

    void copyFrom(ClientBehaviour other) {
        crowds.copyFrom(other.crowds);
        jitter.copyFrom(other.jitter);
        nextClosedLoopId = other.nextClosedLoopId;
    }

    long heapBytes() {
        return 4L * crowds.users();
    }
}
