package dev.ratelab.log.rows;

import dev.ratelab.log.records.Records;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Counts everything that reading a log left out or had to assume, so that the user can be told. */
public final class ReadingNotes {
    private static final int MOST_SHOWN = 5;

    /** How often something happened, and where and with which value it first did. */
    private static final class Occurrences {
        final Message firstPlace;
        final String firstValue;
        long count;

        Occurrences(Message firstPlace, String firstValue) {
            this.firstPlace = firstPlace;
            this.firstValue = firstValue;
        }
    }

    public final List<SkippedLine> firstSkipped = new ArrayList<>();
    public long skipped;

    /** How many requests had no value for the key. */
    public long keyless;

    public boolean sawSeconds;

    /** Where the earliest and the latest time stand, in case one of them is a stray date. */
    public Message earliestPlace = Message.NONE;

    public Message latestPlace = Message.NONE;

    /** The name of the file that is being read; empty if the log has only one. */
    public String file = "";

    private final Set<Message> remarks = new LinkedHashSet<>();

    // The keys of these two are the keys of their notes.
    private final Map<String, Occurrences> leftOut = new LinkedHashMap<>();
    private final Map<String, Occurrences> assumed = new LinkedHashMap<>();
    private long earliestNanos = Long.MAX_VALUE;
    private long latestNanos = Long.MIN_VALUE;

    Message place(Records records) {
        return file.isEmpty() ? records.place() : Message.of("log.records.inFile", file, records.place());
    }

    public void skip(Records records, Message reason) {
        if (skipped++ < MOST_SHOWN) {
            firstSkipped.add(new SkippedLine(place(records), reason, Words.printable(records.excerpt())));
        }
    }

    /** Counts a record that is not a request to a server. */
    void leaveOut(String noteKey, Message place) {
        leftOut.computeIfAbsent(noteKey, unused -> new Occurrences(place, "")).count++;
    }

    /** Counts a request that has a value which cannot be used as it is. */
    void assume(String noteKey, Records records, int column) {
        assumed.computeIfAbsent(
                        noteKey,
                        unused -> new Occurrences(place(records), Pseudonyms.quoteMisplaced(records.text(column))))
                .count++;
    }

    void remark(Message note) {
        remarks.add(note);
    }

    void sawTime(Records records, long timeNanos) {
        if (timeNanos < earliestNanos) {
            earliestNanos = timeNanos;
            earliestPlace = place(records);
        }
        // A stray date is at least a day late, so steps of an hour are fine enough and save work on most lines.
        if (timeNanos - Durations.HOUR > latestNanos) {
            latestNanos = timeNanos;
            latestPlace = place(records);
        }
    }

    /** The notes quote no line, because a line may hold a secret. */
    public List<Message> notes() {
        List<Message> notes = new ArrayList<>(remarks);
        if (skipped > 0) {
            List<Message> lines = firstSkipped.stream()
                    .map(line -> line.withoutText().describe())
                    .toList();
            notes.add(Message.of(
                    skipped > MOST_SHOWN ? "log.notes.skippedMany" : "log.notes.skipped",
                    skipped,
                    Message.joined(Message.of("log.notes.betweenSkipped"), lines)));
        }
        leftOut.forEach((key, found) -> notes.add(Message.of(key, found.count, found.firstPlace)));
        assumed.forEach((key, found) -> notes.add(Message.of(key, found.count, found.firstPlace, found.firstValue)));
        return notes;
    }
}
