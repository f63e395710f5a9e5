package dev.ratelab.traffic;

import dev.ratelab.model.RequestBlock;

/** How far one run has come through the requests of one source. */
public interface SourceCursor {
    /** When the next request comes or the source changes, or never. */
    long nextNanos();

    /** Adds requests until the block is full or the next one comes after the given time. It may add none at a change. */
    void emit(RequestBlock block, long lastNanos);

    /** Moves to the place of another cursor of the same source. */
    void copyFrom(SourceCursor other);
}
