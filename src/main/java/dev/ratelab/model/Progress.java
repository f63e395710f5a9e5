package dev.ratelab.model;

/** Long work calls this now and then. It stops the work by throwing a {@code CancellationException}. */
@FunctionalInterface
public interface Progress {
    Progress NONE = requests -> {};

    /** This many more requests have been handled. May be called from several threads. */
    void advanced(long requests);

    /** The work has found out that about this many requests are still to come. */
    default void expect(long requests) {}
}
