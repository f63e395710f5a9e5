package dev.ratelab.model;

import java.util.List;

/**
 * What the dense integers in a request stand for. A <em>client</em> is a name. A <em>caller</em> is a client at one
 * address, in one tier, from one source. A <em>call</em> is a method, path and status.
 */
public interface Directory {
    int clients();

    String clientName(int client);

    int callers();

    int client(int caller);

    /** An {@link Address}, or the text that a log gave in place of one. */
    Origin origin(int caller);

    /** Empty if it has none. */
    String tier(int caller);

    boolean abusive(int caller);

    List<Call> calls();
}
