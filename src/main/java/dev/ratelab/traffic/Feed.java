package dev.ratelab.traffic;

import dev.ratelab.model.Requests;

/** One source's place in its requests. */
interface Feed {
    /** When the next request comes, or never. */
    long nextNanos();

    /** Adds requests until the block is full or the next one comes after the given time. */
    void emit(Requests block, long lastNanos);

    /** Moves to where another feed of the same source is. */
    void copyFrom(Feed other);
}
