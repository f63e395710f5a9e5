package dev.ratelab.sim;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.policy.Headers;
import dev.ratelab.runtime.PolicyRuntime;
import dev.ratelab.sim.Events.Event;
import dev.ratelab.traffic.Retry;
import dev.ratelab.traffic.Traffic;
import org.jspecify.annotations.Nullable;

/** What the server does with attempts once they arrive: verdicts, queues, the backend and responses. */
final class Engine {
    final PolicyRuntime gate;
    final long[] outcomes = new long[Outcome.values().length];
    Observer observer = (Observer.Bulk) batch -> {};
    int arrivals;

    private final Traffic traffic;
    private final boolean reacts;

    /** Whether anything can happen to an attempt after its verdict. If not, one flight serves for all. */
    private final boolean tracks;

    /** Whether a reply can change anything. If not, it is given with the verdict. */
    private final boolean repliesMatter;

    private final SimulatedAttempt untracked = new SimulatedAttempt();
    private final AttemptPool flights = new AttemptPool();

    private final Events events = new Events();
    private final Turns turns = new Turns(events);

    private final ClientBehaviour clients;
    private final @Nullable Backend backend;

    Engine(RunSetup setup) {
        traffic = setup.traffic();
        gate = new PolicyRuntime(setup.bound());
        long seed = traffic.recipe().seed();
        backend = setup.backend().map(settings -> new Backend(settings, seed)).orElse(null);
        reacts = traffic.reacts();
        repliesMatter = reacts || backend != null || gate.awaitsResponses();
        tracks = repliesMatter || gate.timed();
        clients = new ClientBehaviour(setup, events, flights);
    }

    boolean tracks() {
        return tracks;
    }

    /** When the next event falls due, or never. */
    long nextNanos() {
        return events.nextNanos();
    }

    boolean nextIsArrival() {
        return events.next().phase == Event.RETRY.phase;
    }

    /** Decides an open-loop first attempt where {@link #tracks} is false. */
    void offerUntracked(RequestBlock block, int row, int id) {
        SimulatedAttempt flight = untracked;
        flight.load(block, row);
        flight.id = id;
        long verdict = decide(flight);
        record(flight, verdict, flight.timeNanos);
        observer.replied(flight, verdict < 0 ? Reply.REFUSED : Reply.SERVED, true, flight.timeNanos);
    }

    /** Counts a batch's verdicts and passes them on. The observer must take batches. */
    void record(Batch batch) {
        long rejected = 0;
        long delayed = 0;
        for (int row = batch.fromRow; row < batch.toRow; row++) {
            rejected += batch.verdicts[row] >>> 63;
            delayed += -batch.verdicts[row] >>> 63;
        }
        int count = batch.toRow - batch.fromRow;
        outcomes[Outcome.ALLOWED.ordinal()] += count - delayed - rejected;
        outcomes[Outcome.DELAYED.ordinal()] += delayed;
        outcomes[Outcome.REJECTED.ordinal()] += rejected;
        ((Observer.Bulk) observer).decided(batch);
    }

    void offer(RequestBlock block, int row, int id) {
        SimulatedAttempt flight = flights.take();
        flight.load(block, row);
        flight.id = id;
        arrive(flight);
        flights.release(flight);
    }

    void runNext() {
        long nowNanos = events.nextNanos();
        Event event = events.next();
        int subject = events.take();
        SimulatedAttempt flight = event == Event.USER || event == Event.TIMER ? flights.take() : flights.get(subject);
        switch (event) {
            case FINISH -> respond(flight, Reply.SERVED, nowNanos);
            case BACKEND_TIMEOUT -> respond(flight, Reply.TIMED_OUT, nowNanos);
            case SHED -> respond(flight, Reply.OVERLOADED, nowNanos);
            case START -> start(flight, nowNanos);
            case TIMER -> turn(nowNanos);
            case CLIENT_TIMEOUT -> clients.reply(flight, Reply.TIMED_OUT, Durations.NEVER, nowNanos, observer);
            case RETRY -> arrive(flight);
            case USER -> {
                clients.send(subject, nowNanos, flight);
                arrive(flight);
            }
        }
        flights.release(flight);
    }

    private long decide(SimulatedAttempt flight) {
        flight.ordinal = arrivals++;
        gate.route(flight);
        observer.arriving(flight);
        return gate.decide(flight);
    }

    private void record(SimulatedAttempt flight, long verdict, long nowNanos) {
        outcomes[Outcome.indexOf(verdict)]++;
        observer.decided(flight, verdict, nowNanos);
    }

    private void arrive(SimulatedAttempt flight) {
        long nowNanos = flight.timeNanos;
        long verdict = decide(flight);
        if (flight.attempt == 0) {
            flight.retry = reacts ? traffic.emitter(flight.caller).retry() : Retry.NEVER;
        }
        flight.deadlineNanos = ExactMath.plus(nowNanos, flight.retry.timeoutNanos());
        if (verdict != Outcome.PENDING) {
            settle(flight, verdict, nowNanos);
            return;
        }
        flight.holds++;
        events.watchDeadline(flight, Durations.NEVER);
        observer.queued(flight);
        if (gate.pushedOut() != PolicyRuntime.NOBODY) {
            SimulatedAttempt oldest = waiter(gate.pushedOut());
            gate.evict(oldest);
            settle(oldest, Outcome.REFUSED, nowNanos);
            flights.release(oldest);
        } else if (gate.opensQueue()) {
            awaitTurn(gate.queueSlot(), nowNanos);
        }
    }

    private void awaitTurn(int slot, long nowNanos) {
        long nanos = gate.nextTurnNanos(slot, nowNanos);
        if (nanos != Durations.NEVER) {
            turns.add(nanos, slot);
        }
    }

    private void turn(long nowNanos) {
        for (int slot : turns.take(nowNanos)) {
            for (int ticket = gate.admitOnTurn(slot, nowNanos);
                    ticket != PolicyRuntime.NOBODY;
                    ticket = gate.admitOnTurn(slot, nowNanos)) {
                admit(ticket, nowNanos);
            }
            awaitTurn(slot, nowNanos);
        }
    }

    /** The flight of an attempt that is leaving a queue. */
    private SimulatedAttempt waiter(int ticket) {
        return flights.get(ticket);
    }

    private void admit(int ticket, long nowNanos) {
        SimulatedAttempt flight = waiter(ticket);
        settle(flight, gate.admit(flight, nowNanos), nowNanos);
        flights.release(flight);
    }

    private void settle(SimulatedAttempt flight, long verdict, long nowNanos) {
        record(flight, verdict, nowNanos);
        if (verdict == Outcome.REFUSED) {
            respond(flight, Reply.REFUSED, nowNanos);
        } else if (!repliesMatter) {
            observer.replied(flight, Reply.SERVED, true, nowNanos);
        } else if (backend != null && flight.timeNanos + verdict > nowNanos) {
            events.schedule(Event.START, flight, flight.timeNanos + verdict);
        } else {
            start(flight, flight.timeNanos + verdict);
        }
    }

    private void start(SimulatedAttempt flight, long nowNanos) {
        if (backend == null) {
            events.schedule(Event.FINISH, flight, nowNanos + flight.durationNanos);
            return;
        }
        long doneNanos = backend.enter(nowNanos, flight.durationNanos);
        if (doneNanos == Backend.FULL) {
            // As an event, so that a long queue of refusals does not recurse.
            events.schedule(Event.SHED, flight, nowNanos);
        } else if (doneNanos - nowNanos > backend.timeoutNanos) {
            events.schedule(Event.BACKEND_TIMEOUT, flight, nowNanos + backend.timeoutNanos);
        } else {
            events.schedule(Event.FINISH, flight, doneNanos);
        }
    }

    /** The response leaves the server. */
    private void respond(SimulatedAttempt flight, Reply reply, long nowNanos) {
        boolean asks = reply == Reply.REFUSED && flight.retry.backoff() == Retry.Backoff.RETRY_AFTER;
        long waitNanos = asks ? gate.retryAfterNanos(flight, nowNanos) : Durations.NEVER;
        if (gate.awaitsResponses()) {
            gate.finish(
                    flight,
                    nowNanos,
                    reply == Reply.SERVED && traffic.calls().get(flight.call).status() < 400);
            for (int ticket = gate.admitAfter(flight, nowNanos);
                    ticket != PolicyRuntime.NOBODY;
                    ticket = gate.admitAfter(flight, nowNanos)) {
                admit(ticket, nowNanos);
            }
        }
        clients.reply(
                flight,
                reply,
                waitNanos >= Limiter.UNKNOWN
                        ? Durations.NEVER
                        : ExactMath.mulDiv(Headers.seconds(waitNanos), Durations.SECOND, 1),
                nowNanos,
                observer);
    }

    void copyFrom(Engine other) {
        gate.copyFrom(other.gate);
        flights.copyFrom(other.flights);
        events.copyFrom(other.events);
        turns.copyFrom(other.turns);
        clients.copyFrom(other.clients);
        if (backend != null && other.backend != null) {
            backend.copyFrom(other.backend);
        }
        System.arraycopy(other.outcomes, 0, outcomes, 0, outcomes.length);
        arrivals = other.arrivals;
    }

    long heapBytes() {
        return gate.heapBytes()
                + flights.heapBytes()
                + turns.heapBytes()
                + events.heapBytes()
                + clients.heapBytes()
                + (backend == null ? 0 : backend.heapBytes());
    }
}
