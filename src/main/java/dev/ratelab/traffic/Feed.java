package dev.ratelab.traffic;

import dev.ratelab.model.RequestBlock;

/** One source's place in its requests. */
public interface Feed {
    /** When the next request comes, or never. */
    long nextNanos();

    /** Adds requests until the block is full or the next one comes after the given time. */
    void emit(RequestBlock block, long lastNanos);

    /** Moves to where another feed of the same source is. */
    void copyFrom(Feed other);
}
