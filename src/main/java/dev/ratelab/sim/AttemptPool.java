package dev.ratelab.sim;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;

/** The flights in progress, reused so that memory follows what is in flight and not the length of the run. */
final class AttemptPool {
    private static final int BYTES_EACH = 136;

    private final List<SimulatedAttempt> all = new ArrayList<>();
    private final IntArrayList free = new IntArrayList();

    /** A flight for a first attempt, held once. */
    SimulatedAttempt take() {
        if (free.isEmpty()) {
            free.add(add().ticket);
        }
        SimulatedAttempt flight = all.get(free.popInt());
        flight.attempt = 0;
        flight.user = -1;
        flight.backoffNanos = 0;
        flight.answered = false;
        flight.holds = 1;
        return flight;
    }

    private SimulatedAttempt add() {
        SimulatedAttempt flight = new SimulatedAttempt();
        flight.ticket = all.size();
        all.add(flight);
        return flight;
    }

    SimulatedAttempt get(int ticket) {
        return all.get(ticket);
    }

    void release(SimulatedAttempt flight) {
        if (--flight.holds == 0) {
            free.add(flight.ticket);
        }
    }

    void copyFrom(AttemptPool other) {
        all.clear();
        other.all.forEach(flight -> add().copyFrom(flight));
        free.clear();
        free.addAll(other.free);
    }

    long heapBytes() {
        return (long) all.size() * BYTES_EACH;
    }
}
