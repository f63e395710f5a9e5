package dev.ratelab.format.log;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.traffic.LogOptions;
import dev.ratelab.traffic.LogOptions.DateOrder;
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
    private static final String FILLERS = "mon tue wed thu fri sat sun st  nd  rd  th  of  at  t   ";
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
    private final LastMinute minute = new LastMinute();
    private DateOrder order;
    private byte[] bytes = {};
    private int start;
    private int at;
    private int end;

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

    long read(byte[] text, int from, int to) {
        long nanos = minute.read(text, from, to);
        lastNanos = nanos != LastMinute.DIFFERENT ? nanos : readInFull(text, from, to);
        return lastNanos;
    }

    private long readInFull(byte[] text, int from, int to) {
        if (to - from > LONGEST_BYTES) {
            throw notATime();
        }
        bytes = text;
        start = from;
        end = to;
        at = from;
        while (at < to && Bytes.isDigit(text[at])) {
            at++;
        }
        if (at - from > 8 || at == to) {
            return unixTime(at - from);
        }
        secondsTo = 0;
        long nanos = dateAndTime();
        if (secondsTo > 0) {
            minute.remember(text, from, secondsFrom, secondsTo, to, nanos - secondsNanos);
        }
        return nanos;
    }

    /** Seconds, milliseconds, microseconds or nanoseconds, as the size tells. */
    private long unixTime(int digits) {
        if (digits < 9) {
            throw new Unreadable("is too small for a Unix time; name a column of milliseconds offset_ms");
        }
        int power = digits <= 11 ? 9 : digits <= 14 ? 6 : digits <= 17 ? 3 : 0;
        long nanos = Decimals.plain(bytes, start, end, power, at < end && bytes[at] == ',' ? ',' : '.');
        if (nanos == Decimals.NOT_PLAIN || nanos / Durations.SECOND >= YEAR_2200_SECONDS) {
            throw notATime();
        }
        sawSeconds = true;
        return nanos;
    }

    private long dateAndTime() {
        at = start;
        long day = date();
        skipFillers();
        long clockNanos = at < end && Bytes.isDigit(bytes[at]) ? clock() : 0;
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
            skipFillers();
            int from = at;
            dotted |= i == 1 && bytes[at - 1] == '.';
            if (at < end && Bytes.isDigit(bytes[at])) {
                parts[i] = number(4);
                widths[i] = at - from;
                checkPartEnds();
            } else {
                parts[i] = word(MONTHS) + 1;
                widths[i] = NAMED_MONTH;
            }
        }
        if (widths[0] == 4) {
            return epochDay(parts[0], parts[1], parts[2]);
        }
        if (widths[2] != 2 && widths[2] != 4) {
            throw notATime();
        }
        int year = widths[2] == 4 ? parts[2] : parts[2] + (parts[2] < 70 ? 2000 : 1900);
        boolean dayFirst = widths[1] == NAMED_MONTH || (widths[0] != NAMED_MONTH && isDayFirst(dotted));
        return epochDay(year, parts[dayFirst ? 1 : 0], parts[dayFirst ? 0 : 1]);
    }

    private void checkPartEnds() {
        if (at < end && Bytes.isDigit(bytes[at])) {
            boolean rounded = Bytes.find(bytes, at, end, 'E') < end;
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
                    .orElseThrow(() -> new InputException("the date in " + Words.quote(Bytes.text(bytes, start, end))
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
        int hour = number(2);
        if (!take(':') && !take('.')) {
            throw notATime();
        }
        int minute = number(2);
        int second = 0;
        long nanos = 0;
        if (take(':') || take('.')) {
            secondsFrom = at;
            second = number(2);
            sawSeconds = true;
            if (take('.') || take(',') || take(':')) {
                for (long unit = Durations.SECOND / 10; at < end && Bytes.isDigit(bytes[at]); unit /= 10) {
                    nanos += unit * (bytes[at++] - '0');
                }
            }
            secondsTo = at;
            secondsNanos = second * Durations.SECOND + nanos;
        }
        skipSpaces();
        boolean afternoon = take('p');
        if (afternoon || take('a')) {
            take('.');
            if (!take('m') || hour > 12) {
                throw notATime();
            }
            take('.');
            hour = hour % 12 + (afternoon ? 12 : 0);
        }
        if (hour > 23 || minute > 59 || second > 60) {
            throw new Unreadable("is not a time of day");
        }
        return (hour * 3600L + minute * 60L + second) * Durations.SECOND + nanos;
    }

    private int offset() {
        skipSpaces();
        int offset = NO_OFFSET;
        if (take('z')) {
            offset = 0;
        } else if (at < end && isLetter(bytes[at])) {
            word("utc gmt ");
            offset = 0;
        }
        boolean west = take('-');
        if (west || take('+')) {
            int hours = number(2);
            take(':');
            int minutes = at < end && Bytes.isDigit(bytes[at]) ? number(2) : 0;
            if (hours > 18 || minutes > 59) {
                throw notATime();
            }
            // The zone's name may follow its offset, and adds nothing.
            return (west ? -1 : 1) * (hours * 3600 + minutes * 60);
        }
        if (at < end) {
            throw notATime();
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

    private int number(int mostDigits) {
        int from = at;
        int value = 0;
        while (at < end && at - from < mostDigits && Bytes.isDigit(bytes[at])) {
            value = 10 * value + bytes[at++] - '0';
        }
        if (at == from) {
            throw notATime();
        }
        return value;
    }

    /** Passes a word, and returns its place in a list that gives each word's first three letters and a space. */
    private int word(String list) {
        int found = peekWord(list);
        if (found < 0) {
            throw notATime();
        }
        while (at < end && isLetter(bytes[at])) {
            at++;
        }
        return found;
    }

    private int peekWord(String list) {
        int first = letter(at);
        int second = letter(at + 1);
        int third = second == ' ' ? ' ' : letter(at + 2);
        for (int i = 0; i < list.length(); i += 4) {
            if (list.charAt(i) == first && list.charAt(i + 1) == second && list.charAt(i + 2) == third) {
                return i / 4;
            }
        }
        return -1;
    }

    private int letter(int index) {
        return index < end && isLetter(bytes[index]) ? bytes[index] | 0x20 : ' ';
    }

    private void skipFillers() {
        while (at < end && !Bytes.isDigit(bytes[at])) {
            if (!isLetter(bytes[at])) {
                at++;
            } else if (peekWord(FILLERS) >= 0) {
                word(FILLERS);
            } else {
                return;
            }
        }
    }

    /** Bytes past ASCII count too, since some systems put a narrow space before AM and PM. */
    private void skipSpaces() {
        while (at < end && bytes[at] <= ' ') {
            at++;
        }
    }

    private boolean take(char wanted) {
        boolean found = at < end && (isLetter(bytes[at]) ? bytes[at] | 0x20 : bytes[at]) == wanted;
        at += found ? 1 : 0;
        return found;
    }

    private static boolean isLetter(byte value) {
        return (value | 0x20) >= 'a' && (value | 0x20) <= 'z';
    }

    private static Unreadable notATime() {
        return new Unreadable("is not a time such as 2026-03-01 10:00:00 or 2026-03-01T11:00:00+01:00");
    }
}
