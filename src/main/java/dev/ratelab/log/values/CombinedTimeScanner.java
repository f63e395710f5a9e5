package dev.ratelab.log.values;

import dev.ratelab.log.records.Bytes;
import dev.ratelab.model.Durations;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code 01/Mar/2026:10:00:00 +0100} straight from its bytes, because the largest logs have such times. */
final class CombinedTimeScanner {
    private static final int LENGTH = "01/Mar/2026:10:00:00 +0100".length();
    private static final Pattern DATE_AND_ZONE = Pattern.compile("(\\d\\d)/(\\w{3})/(\\d{4}):.{8} ([-+]\\d{4})");
    private static final List<String> MONTHS = List.of("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" "));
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
            midnightSeconds = midnightSeconds(Bytes.text(bytes, from, to));
        }
        int hour = twoDigits(bytes, from + 12);
        int minute = twoDigits(bytes, from + 15);
        int second = twoDigits(bytes, from + 18);
        boolean valid = midnightSeconds >= 0 && hour <= 23 && minute <= 59 && second <= 59;
        return valid ? (midnightSeconds + hour * 3600L + minute * 60L + second) * Durations.SECOND : TimeParser.NONE;
    }

    private static long midnightSeconds(String time) {
        Matcher parts = DATE_AND_ZONE.matcher(time);
        if (!parts.matches() || Integer.parseInt(parts.group(3)) > 2198) {
            return TimeParser.NONE;
        }
        try {
            int month = MONTHS.indexOf(parts.group(2)) + 1;
            LocalDate date = LocalDate.of(Integer.parseInt(parts.group(3)), month, Integer.parseInt(parts.group(1)));
            return date.toEpochSecond(LocalTime.MIDNIGHT, ZoneOffset.of(parts.group(4)));
        } catch (DateTimeException e) {
            return TimeParser.NONE;
        }
    }

    private static int twoDigits(byte[] bytes, int at) {
        boolean digits = Bytes.isDigit(bytes[at]) && Bytes.isDigit(bytes[at + 1]);
        return digits ? 10 * (bytes[at] - '0') + bytes[at + 1] - '0' : NOT_DIGITS;
    }
}
