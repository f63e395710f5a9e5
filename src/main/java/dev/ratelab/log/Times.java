package dev.ratelab.log;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.traffic.replay.LogOptions;
import dev.ratelab.traffic.replay.LogOptions.DateOrder;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads moments as Unix nanoseconds: Unix times in any unit, and dates in their usual spellings. A date is three
 * numbers or month names in some order; a clock time and a zone may follow.
 */
final class Times {
    private static final String MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec ";
    private static final Pattern YEAR_LAST = Pattern.compile("(\\d\\d?)[-/](\\d\\d?)[-/]\\d\\d");
    private static final long YEAR_2200_SECONDS = 7_258_118_400L;
    private static final int LONGEST_BYTES = 100;
    private static final int NAMED_MONTH = -1;
    private static final int NO_OFFSET = Integer.MIN_VALUE;

    /** Whether any time so far has stated its seconds, which spreadsheets tend to drop. */
    boolean sawSeconds;

    private final ZoneId zone;
    private final Supplier<Stream<String>> samples;
    private final int[] parts = new int[3];
    private final int[] widths = new int[3];
    private final TimeText text = new TimeText();
    private final LastMinute minute = new LastMinute();
    private DateOrder order;
    private int secondsFrom;
    private int secondsTo;

    /** The part of the time that its seconds give. */
    private long secondsNanos;

    private long lastNanos;

    /** The samples are other dates of the file, which are looked at only if one can be read in two ways. */
    Times(Settings options, Supplier<Stream<String>> samples) {
        zone = options.find(LogOptions.ZONE).orElse(ZoneOffset.UTC).normalized();
        order = options.get(LogOptions.DATE_ORDER);
        this.samples = samples;
    }

    long read(byte[] line, int from, int to) {
        long nanos = minute.read(line, from, to);
        lastNanos = nanos != LastMinute.DIFFERENT ? nanos : readInFull(line, from, to);
        return lastNanos;
    }

    private long readInFull(byte[] line, int from, int to) {
        if (to - from > LONGEST_BYTES) {
            throw TimeText.notATime();
        }
        text.begin(line, from, to);
        while (text.atDigit()) {
            text.at++;
        }
        if (text.at - from > 8 || text.at == to) {
            return unixTime(text.at - from);
        }
        secondsTo = 0;
        long nanos = dateAndTime();
        if (secondsTo > 0) {
            minute.remember(line, from, secondsFrom, secondsTo, to, nanos - secondsNanos);
        }
        return nanos;
    }

    /** Seconds, milliseconds, microseconds or nanoseconds, as the size tells. */
    private long unixTime(int digits) {
        if (digits < 9) {
            throw new Unreadable("is too small for a Unix time; name a column of milliseconds offset_ms");
        }
        int power = digits <= 11 ? 9 : digits <= 14 ? 6 : digits <= 17 ? 3 : 0;
        long nanos = Decimals.plain(
                text.bytes, text.start, text.end, power, text.at < text.end && text.bytes[text.at] == ',' ? ',' : '.');
        if (nanos == Decimals.NOT_PLAIN || nanos / Durations.SECOND >= YEAR_2200_SECONDS) {
            throw TimeText.notATime();
        }
        sawSeconds = true;
        return nanos;
    }

    private long dateAndTime() {
        text.at = text.start;
        long day = date();
        text.skipFillers();
        long clockNanos = text.atDigit() ? clock() : 0;
        int offset = offset();
        long local = day * 86_400 + clockNanos / Durations.SECOND;
        long seconds = local - (offset != NO_OFFSET ? offset : zoneOffset(local));
        if (seconds < 0 || seconds >= YEAR_2200_SECONDS) {
            throw new Unreadable("is outside the years 1970 to 2199");
        }
        return seconds * Durations.SECOND + clockNanos % Durations.SECOND;
    }

    private long date() {
        boolean dotted = false;
        for (int i = 0; i < 3; i++) {
            text.skipFillers();
            int from = text.at;
            dotted |= i == 1 && text.bytes[text.at - 1] == '.';
            if (text.atDigit()) {
                parts[i] = text.number(4);
                widths[i] = text.at - from;
                checkPartEnds();
            } else {
                parts[i] = text.word(MONTHS) + 1;
                widths[i] = NAMED_MONTH;
            }
        }
        if (widths[0] == 4) {
            return epochDay(parts[0], parts[1], parts[2]);
        }
        if (widths[2] != 2 && widths[2] != 4) {
            throw TimeText.notATime();
        }
        int year = widths[2] == 4 ? parts[2] : parts[2] + (parts[2] < 70 ? 2000 : 1900);
        boolean dayFirst = widths[1] == NAMED_MONTH || (widths[0] != NAMED_MONTH && isDayFirst(dotted));
        return epochDay(year, parts[dayFirst ? 1 : 0], parts[dayFirst ? 0 : 1]);
    }

    private void checkPartEnds() {
        if (text.atDigit()) {
            boolean rounded = Bytes.find(text.bytes, text.at, text.end, 'E') < text.end;
            throw new Unreadable(
                    rounded
                            ? "was rounded by a spreadsheet; format the column as a whole number"
                            : "is not a date and time; format a spreadsheet's column as one");
        }
    }

    private boolean isDayFirst(boolean dotted) {
        if (order == DateOrder.AUTO && (dotted || parts[0] == parts[1])) {
            return true;
        }
        if (order == DateOrder.AUTO) {
            order = shownBy(parts[0], parts[1]);
        }
        if (order == DateOrder.AUTO) {
            order = samples.get()
                    .map(YEAR_LAST::matcher)
                    .filter(Matcher::lookingAt)
                    .map(date -> shownBy(Integer.parseInt(date.group(1)), Integer.parseInt(date.group(2))))
                    .filter(shown -> shown != DateOrder.AUTO)
                    .findFirst()
                    .orElseThrow(() -> new InputException(
                            "the date in " + Words.quote(Bytes.text(text.bytes, text.start, text.end))
                                    + " is ambiguous: its day or its month may come first; set dateOrder (--date-order) to"
                                    + " day-first or month-first"));
        }
        return order == DateOrder.DAY_FIRST;
    }

    private static DateOrder shownBy(int first, int second) {
        return first > 12 ? DateOrder.DAY_FIRST : second > 12 ? DateOrder.MONTH_FIRST : DateOrder.AUTO;
    }

    private static long epochDay(int year, int month, int day) {
        if (month < 1 || month > 12 || day < 1 || day > Month.of(month).length(Year.isLeap(year))) {
            throw new Unreadable("is not a day of the calendar");
        }
        return LocalDate.of(year, month, day).toEpochDay();
    }

    private long clock() {
        int hour = text.number(2);
        if (!text.take(':') && !text.take('.')) {
            throw TimeText.notATime();
        }
        int minute = text.number(2);
        int second = 0;
        long nanos = 0;
        if (text.take(':') || text.take('.')) {
            secondsFrom = text.at;
            second = text.number(2);
            sawSeconds = true;
            if (text.take('.') || text.take(',') || text.take(':')) {
                for (long unit = Durations.SECOND / 10; text.atDigit(); unit /= 10) {
                    nanos += unit * (text.bytes[text.at++] - '0');
                }
            }
            secondsTo = text.at;
            secondsNanos = second * Durations.SECOND + nanos;
        }
        text.skipSpaces();
        boolean afternoon = text.take('p');
        if (afternoon || text.take('a')) {
            text.take('.');
            if (!text.take('m') || hour > 12) {
                throw TimeText.notATime();
            }
            text.take('.');
            hour = hour % 12 + (afternoon ? 12 : 0);
        }
        if (hour > 23 || minute > 59 || second > 60) {
            throw new Unreadable("is not a time of day");
        }
        return (hour * 3600L + minute * 60L + second) * Durations.SECOND + nanos;
    }

    private int offset() {
        text.skipSpaces();
        int offset = NO_OFFSET;
        if (text.take('z')) {
            offset = 0;
        } else if (text.atLetter()) {
            text.word("utc gmt ");
            offset = 0;
        }
        boolean west = text.take('-');
        if (west || text.take('+')) {
            int hours = text.number(2);
            text.take(':');
            int minutes = text.atDigit() ? text.number(2) : 0;
            if (hours > 18 || minutes > 59) {
                throw TimeText.notATime();
            }
            // The zone's name may follow its offset, and adds nothing.
            return (west ? -1 : 1) * (hours * 3600 + minutes * 60);
        }
        if (text.at < text.end) {
            throw TimeText.notATime();
        }
        return offset;
    }

    /** In the hour that comes twice when clocks go back, the reading nearer to the line before is taken. */
    private int zoneOffset(long localSeconds) {
        if (zone instanceof ZoneOffset fixed) {
            return fixed.getTotalSeconds();
        }
        LocalDateTime local = LocalDateTime.ofEpochSecond(localSeconds, 0, ZoneOffset.UTC);
        long lastSeconds = lastNanos / Durations.SECOND;
        return zone.getRules().getValidOffsets(local).stream()
                .min(Comparator.comparingLong(each -> Math.abs(localSeconds - each.getTotalSeconds() - lastSeconds)))
                .orElseGet(() -> zone.getRules().getOffset(local))
                .getTotalSeconds();
    }
}
