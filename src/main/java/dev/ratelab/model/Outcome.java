package dev.ratelab.model;

import java.util.Locale;

/**
 * What became of a request. The engine passes it around as a <em>verdict</em>, a long that is the wait in nanoseconds
 * or one of the two negative codes here.
 */
public enum Outcome {
    ALLOWED,
    DELAYED,
    REJECTED;

    public static final long REFUSED = -1;

    /** The request joined a queue, and its verdict comes later. */
    public static final long PENDING = -2;

    private final String word = name().toLowerCase(Locale.ROOT);

    public static Outcome of(long verdict) {
        return verdict == 0 ? ALLOWED : verdict > 0 ? DELAYED : REJECTED;
    }

    /** The ordinal of {@link #of}. It uses the sign bits, because a branch here would often be mispredicted. */
    public static int indexOf(long verdict) {
        return (int) (-verdict >>> 63 | verdict >>> 63 << 1);
    }

    /** The outcome as CSV and JSON write it. */
    public String word() {
        return word;
    }
}
