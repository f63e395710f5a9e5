package dev.ratelab.sim;

import dev.ratelab.model.Agenda;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Exact;
import dev.ratelab.model.Limits;

/** What is still to happen in a run, in the order that it will. An event about a flight holds that flight. */
final class Events {
    /** What can fall due. At one instant the lower phase goes first, and all go before the next open-loop arrival. */
    enum Event {
        FINISH(0),
        SHED(0),
        BACKEND_TIMEOUT(0),
        START(1),
        TIMER(1),
        CLIENT_TIMEOUT(2),
        RETRY(3),
        USER(3);

        final int phase;

        Event(int phase) {
            this.phase = phase;
        }
    }

    private static final Event[] EVENTS = Event.values();
    private static final int PHASE_BITS = 2;

    // Responses are few and come soon; retries are many and come late. In one heap each would pay for the other.
    private final Agenda serverEvents = new Agenda();
    private final Agenda clientEvents = new Agenda();

    /** When the next event falls due, or never. */
    long nextNanos() {
        long due = Exact.min(serverEvents.nextDue(), clientEvents.nextDue());
        return due == Durations.NEVER ? due : due >> PHASE_BITS;
    }

    private Agenda nextAgenda() {
        return serverEvents.nextDue() < clientEvents.nextDue() ? serverEvents : clientEvents;
    }

    Event next() {
        return EVENTS[nextAgenda().detail()];
    }

    /** Removes the next event, and returns its ticket or user. */
    int take() {
        Agenda agenda = nextAgenda();
        int subject = agenda.subject();
        agenda.removeFirst();
        return subject;
    }

    void schedule(Event event, Flight flight, long nanos) {
        flight.holds++;
        add(event, flight.ticket, nanos);
        watchDeadline(flight, nanos);
    }

    /** Sets the client's timeout only once it may fire, so that a long one does not keep answered flights in memory. */
    void watchDeadline(Flight flight, long nextEventNanos) {
        if (flight.deadlineNanos < nextEventNanos) {
            flight.holds++;
            add(Event.CLIENT_TIMEOUT, flight.ticket, flight.deadlineNanos);
            flight.deadlineNanos = Durations.NEVER;
        }
    }

    void add(Event event, int subject, long nanos) {
        Limits.checkDrainsBy(nanos);
        Agenda agenda = event.phase < Event.CLIENT_TIMEOUT.phase ? serverEvents : clientEvents;
        agenda.add(nanos << PHASE_BITS | event.phase, subject, event.ordinal());
    }

    void copyFrom(Events other) {
        serverEvents.copyFrom(other.serverEvents);
        clientEvents.copyFrom(other.clientEvents);
    }

    long heapBytes() {
        return serverEvents.heapBytes() + clientEvents.heapBytes();
    }
}
