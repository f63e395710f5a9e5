package dev.ratelab.log;

import dev.ratelab.model.Durations;
import java.util.Arrays;

/**
 * The last time that was read in full. Neighbouring lines nearly always share their minute and zone, and then only the
 * seconds need reading.
 */
final class LastMinute {
    static final long DIFFERENT = -1;

    private byte[] head = {};
    private byte[] tail = {};
    private long minuteNanos;

    /** Remembers the text on either side of a time's seconds. */
    void remember(byte[] bytes, int from, int secondsFrom, int secondsTo, int to, long nanos) {
        head = Arrays.copyOfRange(bytes, from, secondsFrom);
        tail = Arrays.copyOfRange(bytes, secondsTo, to);
        minuteNanos = nanos;
    }

    /** The time, or {@link #DIFFERENT} if more than its seconds differ. */
    long read(byte[] bytes, int from, int to) {
        int secondsFrom = from + head.length;
        int secondsTo = to - tail.length;
        if (head.length == 0
                || secondsTo - secondsFrom < 2
                || !Arrays.equals(bytes, from, secondsFrom, head, 0, head.length)
                || !Bytes.startsWith(bytes, secondsTo, to, tail)) {
            return DIFFERENT;
        }
        long nanos = Decimals.plain(bytes, secondsFrom, secondsTo, 9, '.');
        return nanos < 0 || nanos >= Durations.MINUTE || secondsTo - secondsFrom > 12 ? DIFFERENT : minuteNanos + nanos;
    }
}
