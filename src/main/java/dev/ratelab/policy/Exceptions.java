package dev.ratelab.policy;

import dev.ratelab.model.Directory;
import dev.ratelab.model.Settings;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A rule's {@code except} list worked out against some traffic: a bit per entry for each caller and each call. */
final class Exceptions {
    private final long[] byCaller;
    private final long[] byCall;
    private final long kept;

    Exceptions(List<Settings> entries, Directory directory) {
        List<Filter> filters = entries.stream().map(Filter::new).toList();
        byCaller = IntStream.range(0, directory.callers())
                .mapToLong(caller -> mask(filters, filter -> filter.fits(directory, caller)))
                .toArray();
        byCall = directory.calls().stream()
                .mapToLong(call -> mask(filters, filter -> filter.fits(call)))
                .toArray();
        kept = mask(entries, entry -> entry.get(Match.KEEP));
    }

    private static <T> long mask(List<T> entries, Predicate<T> test) {
        long mask = 0;
        for (int i = 0; i < entries.size(); i++) {
            mask |= test.test(entries.get(i)) ? 1L << i : 0;
        }
        return mask;
    }

    boolean exempt(Attempt attempt) {
        return (Long.lowestOneBit(byCaller[attempt.caller] & byCall[attempt.call]) & ~kept) != 0;
    }
}
