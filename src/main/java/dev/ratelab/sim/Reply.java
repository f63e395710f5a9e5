package dev.ratelab.sim;

/** How an attempt ended, as its client saw it. */
public enum Reply {
    /** The route answered, with whatever status. */
    SERVED,
    /** The limiter's 429. */
    REFUSED,
    /** The backend's 503. */
    OVERLOADED,
    /** The backend's 504, or the client stopped waiting. */
    TIMED_OUT;

    /** Whether the time that it took counts as latency. A refusal is instant and would flatter the figure. */
    public boolean waitedForBackend() {
        return this == SERVED || this == TIMED_OUT;
    }
}
