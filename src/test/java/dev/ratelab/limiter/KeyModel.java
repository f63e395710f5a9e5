package dev.ratelab.limiter;

/**
 * One key's rule, written as plainly as its description allows and sharing no code with the limiter. A model may be
 * slow, and {@link #hasRoom} may change it: tests that look ahead replay into a fresh one.
 */
public interface KeyModel {
    /** Called first for every request, at times that never go back. */
    boolean hasRoom(long nowNanos, long cost);

    /** The request passes. Returns how long it waits. */
    long charge(long nowNanos, long cost);

    /** The policy refused the request. It had room here if only another rule was full. */
    default void refuse(long nowNanos, long cost, boolean hadRoom) {}

    /** Gives back what was charged at an earlier time. */
    default void refund(long nowNanos, long cost, long chargedNanos) {}
}
