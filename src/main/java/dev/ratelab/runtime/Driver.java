package dev.ratelab.runtime;

/** What a {@link PolicyRuntime} needs from whoever runs it: the virtual clock of a simulation, or a server's wall clock. */
public interface Driver {
    /** For probing a policy. Nobody hears what becomes of an attempt that joins a queue. */
    Driver NONE = ticket -> new Attempt();

    /** The attempt that joined a queue under this ticket. */
    Attempt waiting(int ticket);

    /** The attempt has joined a queue. The driver must keep it until it is {@link #leftQueue}. */
    default void joinedQueue(Attempt attempt) {}

    /** A waiting attempt has its verdict. */
    default void leftQueue(Attempt attempt, long verdict, long nowNanos) {}

    /** Asks for a call of {@link PolicyRuntime#advanceTo} at this time, when a queue moves. */
    default void wakeAt(long nanos) {}

    /** The policy has changed, and no attempt has been decided under the new settings yet. */
    default void changed(long nowNanos) {}
}
