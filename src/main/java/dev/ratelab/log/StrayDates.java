package dev.ratelab.log;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import java.time.Instant;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** Finds a few requests whose dates lie far from all the others, as a server with an unset clock writes them. */
final class StrayDates {
    private static final int FEWEST_TO_JUDGE = 10;
    private static final int AT_MOST_ONE_IN = 10;

    /** A gap is stray if it is a day at least, and this many times as long as the log without it. */
    private static final int TIMES_THE_REST = 10;

    private StrayDates() {}

    /** Takes the rows that pass the filters; null stands for all. */
    static Optional<String> find(Parsed parsed, int @Nullable [] kept, int size) {
        long[] times = parsed.rows().timeNanos();
        if (size < FEWEST_TO_JUDGE || !parsed.rows().realTimes()) {
            return Optional.empty();
        }
        IntToLongFunction nanos = index -> times[kept == null ? index : kept[index]];
        int most = size / AT_MOST_ONE_IN;
        long restNanos = nanos.applyAsLong(size - 1 - most) - nanos.applyAsLong(most);
        long leastGapNanos = Math.max(Durations.DAY, ExactMath.mulDiv(restNanos, TIMES_THE_REST, 1));
        for (int strays = most; strays > 0; strays--) {
            long firstNanos = nanos.applyAsLong(strays);
            long lastNanos = nanos.applyAsLong(size - 1 - strays);
            if (firstNanos - nanos.applyAsLong(strays - 1) > leastGapNanos) {
                String who = nanos.applyAsLong(0) == times[0]
                        ? parsed.irregularities().earliest().toString()
                        : "a request";
                return Optional.of(describe(who, nanos.applyAsLong(0), strays, "before") + "since (--since "
                        + second(firstNanos, 0) + ") leaves that out");
            }
            if (nanos.applyAsLong(size - strays) - lastNanos > leastGapNanos) {
                String who = nanos.applyAsLong(size - 1) == times[times.length - 1]
                        ? parsed.irregularities().latest().toString()
                        : "a request";
                return Optional.of(describe(who, nanos.applyAsLong(size - 1), strays, "after") + "before (--before "
                        + second(lastNanos, 1) + ") leaves that out");
            }
        }
        return Optional.empty();
    }

    private static String describe(String who, long nanos, int strays, String side) {
        return who + " is dated " + second(nanos, 0) + ", long " + side + " the rest"
                + (strays > 1 ? ", as " + (strays == 2 ? "is 1 more" : "are " + (strays - 1) + " more") : "") + "; ";
    }

    private static Instant second(long nanos, int laterSeconds) {
        return Instant.ofEpochSecond(Math.floorDiv(nanos, Durations.SECOND) + laterSeconds);
    }
}
