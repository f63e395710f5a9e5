package dev.ratelab.sim;

import dev.ratelab.model.Outcome;

/** Watches one policy's run. Calls come in the order of simulated time. */
public interface Observer {
    Observer NONE = new Observer() {};

    /** The attempt is about to be decided; the gate still holds the state before it. */
    default void arriving(Flight flight) {}

    /** The attempt has joined a queue. Its verdict comes later. */
    default void queued(Flight flight) {}

    /** The attempt has its verdict, as {@link Outcome} describes it. Refunds have not been made yet. */
    default void decided(Flight flight, long verdict, long nowNanos) {}

    /**
     * The client has its reply. In a run where nothing depends on replies this comes with the verdict, ahead of its time.
     *
     * @param last whether no retry follows
     */
    default void replied(Flight flight, Reply reply, boolean last, long nowNanos) {}

    default Observer and(Observer second) {
        Observer first = this;
        return new Observer() {
            @Override
            public void arriving(Flight flight) {
                first.arriving(flight);
                second.arriving(flight);
            }

            @Override
            public void queued(Flight flight) {
                first.queued(flight);
                second.queued(flight);
            }

            @Override
            public void decided(Flight flight, long verdict, long nowNanos) {
                first.decided(flight, verdict, nowNanos);
                second.decided(flight, verdict, nowNanos);
            }

            @Override
            public void replied(Flight flight, Reply reply, boolean last, long nowNanos) {
                first.replied(flight, reply, last, nowNanos);
                second.replied(flight, reply, last, nowNanos);
            }
        };
    }
}
