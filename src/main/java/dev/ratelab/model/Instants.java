package dev.ratelab.model;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;

/** Reads a date and time written year first. One without a zone is UTC. */
public final class Instants {
    private static final DateTimeFormatter FORMAT = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern("uuuu-M-d[['T'][ ]H:mm[:ss")
            .optionalStart()
            .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
            .optionalEnd()
            .appendPattern("]][ ][XXX][XX][X]['UTC']['GMT']")
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);
    private static final int LAST_YEAR = 2199;

    private Instants() {}

    public static Instant parse(String text) {
        try {
            OffsetDateTime time = OffsetDateTime.parse(text.strip(), FORMAT);
            boolean inRange = time.toEpochSecond() >= 0 && time.getYear() <= LAST_YEAR;
            InputException.check(inRange, "model.values.outsideYears", Words.quote(text), Integer.toString(LAST_YEAR));
            return time.toInstant();
        } catch (DateTimeException e) {
            throw InputException.of("model.values.notInstant", Words.quote(text));
        }
    }
}
