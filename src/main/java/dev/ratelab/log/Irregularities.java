package dev.ratelab.log;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Counts all that a log's reader left out or had to assume, so that none of it goes unreported. */
final class Irregularities {
    private static final int MOST_SHOWN = 5;

    /** How often something happened, and where it first did. */
    private static final class Occurrences {
        final String first;
        long count;

        Occurrences(String first) {
            this.first = first;
        }
    }

    /** A record of one of the log's files. */
    record Place(String file, String noun, long number) {
        @Override
        public String toString() {
            return (file.isEmpty() ? "" : file + " ") + noun + " " + number;
        }
    }

    final List<Skipped> firstSkipped = new ArrayList<>();
    long skipped;

    /** How many rows had no value for the key. */
    long keyless;

    boolean sawSeconds;

    /** The name of the file being read, if the log has several. */
    String file = "";

    private final Map<String, Occurrences> leftOut = new LinkedHashMap<>();
    private final Map<String, Occurrences> assumed = new LinkedHashMap<>();
    private final Set<String> remarks = new LinkedHashSet<>();
    private long earliestNanos = Long.MAX_VALUE;
    private long latestNanos = Long.MIN_VALUE;
    private Place earliest = new Place("", "line", 1);
    private Place latest = earliest;

    private Place place(Records records) {
        return new Place(file, records.noun(), records.position());
    }

    void skip(Records records, Supplier<String> reason) {
        if (skipped++ < MOST_SHOWN) {
            firstSkipped.add(new Skipped(place(records).toString(), reason.get(), Words.printable(records.excerpt())));
        }
    }

    /** The present record is no request to a server. The cause says what kind of record it is. */
    void leaveOut(Records records, String cause) {
        leftOut.computeIfAbsent(cause, unused -> new Occurrences(place(records).toString())).count++;
    }

    /** The same for the record that the present one replaces. */
    void leaveOutEarlier(Records records, String cause) {
        leftOut.computeIfAbsent(cause, unused -> new Occurrences("above " + place(records))).count++;
    }

    /** The present record is a request, but one of its values cannot be used. The consequence follows the count. */
    void assume(Records records, int column, String consequence) {
        assumed.computeIfAbsent(
                        consequence,
                        unused -> new Occurrences(
                                place(records) + ", with " + Pseudonyms.quoteStray(records.text(column))))
                .count++;
    }

    void remark(String note) {
        remarks.add(note);
    }

    /** Remembers where the first and the last time stand, in case one is a stray date. */
    void noteTime(Records records, long timeNanos) {
        if (timeNanos < earliestNanos) {
            earliestNanos = timeNanos;
            earliest = place(records);
        }
        // A stray date is at least a day late, so this need not follow every line.
        if (timeNanos - Durations.HOUR > latestNanos) {
            latestNanos = timeNanos;
            latest = place(records);
        }
    }

    Place earliest() {
        return earliest;
    }

    Place latest() {
        return latest;
    }

    /** They hold no line's own text, which may have a secret in it. */
    List<String> notes() {
        List<String> notes = new ArrayList<>(remarks);
        if (skipped > 0) {
            notes.add("skipped " + Words.count(skipped, "unreadable line") + ": "
                    + firstSkipped.stream()
                            .map(line -> line.place() + " " + line.reason())
                            .collect(Collectors.joining("; "))
                    + (skipped > firstSkipped.size() ? "; and more" : ""));
        }
        leftOut.forEach((cause, found) -> notes.add(
                "left out " + Words.count(found.count, "record") + " (" + cause + "); the first is " + found.first));
        assumed.forEach((consequence, found) -> notes.add(
                "in " + Words.count(found.count, "request") + ", " + consequence + "; the first is " + found.first));
        return notes;
    }
}
