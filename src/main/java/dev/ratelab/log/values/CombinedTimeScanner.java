package dev.ratelab.log.values;

import dev.ratelab.log.records.Bytes;
import dev.ratelab.model.Durations;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;

/** Reads {@code 01/Mar/2026:10:00:00 +0100} straight from its bytes, because the largest logs have such times. */
final class CombinedTimeScanner {
    private static final int LENGTH = "01/Mar/2026:10:00:00 +0100".length();
    private static final List<String> MONTHS =
            List.of("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec");
    private static final int NOT_DIGITS = 10_000;

    // The bytes of the last date and zone, and when that day began.
    private long dateStart;
    private long dateEnd;
    private long zone;
    private long midnightSeconds = TimeParser.NONE;

    /** Unix nanoseconds, or {@link TimeParser#NONE} for any other text. The general parser then says what is wrong. */
    long scan(byte[] bytes, int from, int to) {
        if (to - from != LENGTH || bytes[from + 14] != ':' || bytes[from + 17] != ':') {
            return TimeParser.NONE;
        }
        if (Bytes.word(bytes, from) != dateStart
                || Bytes.word(bytes, from + 4) != dateEnd
                || Bytes.word(bytes, from + 18) >>> 16 != zone) {
            dateStart = Bytes.word(bytes, from);
            dateEnd = Bytes.word(bytes, from + 4);
            zone = Bytes.word(bytes, from + 18) >>> 16;
            midnightSeconds = midnightSeconds(bytes, from);
        }
        int hour = twoDigits(bytes, from + 12);
        int minute = twoDigits(bytes, from + 15);
        int second = twoDigits(bytes, from + 18);
        return midnightSeconds < 0 || hour > 23 || minute > 59 || second > 59
                ? TimeParser.NONE
                : (midnightSeconds + hour * 3600L + minute * 60L + second) * Durations.SECOND;
    }

    private static long midnightSeconds(byte[] bytes, int from) {
        int year = 100 * twoDigits(bytes, from + 7) + twoDigits(bytes, from + 9);
        int sign = bytes[from + 21] == '+' ? 1 : bytes[from + 21] == '-' ? -1 : 0;
        if (year > 2198
                || sign == 0
                || bytes[from + 2] != '/'
                || bytes[from + 6] != '/'
                || bytes[from + 11] != ':'
                || bytes[from + 20] != ' ') {
            return TimeParser.NONE;
        }
        try {
            int month = MONTHS.indexOf(Bytes.text(bytes, from + 3, from + 6)) + 1;
            ZoneOffset offset =
                    ZoneOffset.ofHoursMinutes(sign * twoDigits(bytes, from + 22), sign * twoDigits(bytes, from + 24));
            return LocalDate.of(year, month, twoDigits(bytes, from)).toEpochSecond(LocalTime.MIDNIGHT, offset);
        } catch (DateTimeException e) {
            return TimeParser.NONE;
        }
    }

    private static int twoDigits(byte[] bytes, int at) {
        return Bytes.isDigit(bytes[at]) && Bytes.isDigit(bytes[at + 1])
                ? 10 * (bytes[at] - '0') + bytes[at + 1] - '0'
                : NOT_DIGITS;
    }
}
