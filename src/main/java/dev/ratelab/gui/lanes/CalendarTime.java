package dev.ratelab.gui.lanes;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Instants;
import dev.ratelab.model.Words;
import dev.ratelab.traffic.Traffic;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;

/** The real date and time during a run. Only traffic with a real start has them, such as a log. */
record CalendarTime(Instant start) {
    private static final DateTimeFormatter LABEL = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT);

    static Optional<CalendarTime> of(Traffic traffic) {
        Instant start = Instant.EPOCH.plusNanos(traffic.startEpochNanos());
        return start.equals(Traffic.DEFAULT_START) ? Optional.empty() : Optional.of(new CalendarTime(start));
    }

    String label(long nanos) {
        return LABEL.format(start.plusNanos(nanos).atOffset(ZoneOffset.UTC)) + " UTC";
    }

    /** Reads a date and time, or a time of day, which is taken in UTC and on the first day that the run has it. */
    long nanosOf(String text) {
        if (!text.matches("\\d{1,2}:\\d\\d(:\\d\\d(\\.\\d{1,9})?)?")) {
            return Traffic.epochNanos(Instants.parse(text)) - Traffic.epochNanos(start);
        }
        try {
            LocalTime time = LocalTime.parse(text.indexOf(':') == 1 ? "0" + text : text);
            long nanos = LocalTime.ofInstant(start, ZoneOffset.UTC).until(time, ChronoUnit.NANOS);
            // A time just before the start means the start, and not that time on the next day.
            return nanos < 0 && nanos > -Durations.MINUTE ? 0 : Math.floorMod(nanos, Durations.DAY);
        } catch (DateTimeParseException e) {
            throw InputException.of("gui.lanes.goto.badTimeOfDay", Words.quote(text));
        }
    }
}
