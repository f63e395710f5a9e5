package dev.ratelab.log;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
import dev.ratelab.traffic.replay.LogOptions.DecimalMark;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Reads numbers as logs and spreadsheets write them, into whole units, exactly. */
final class Decimals {
    static final long NOT_PLAIN = Long.MIN_VALUE;

    private static final long[] POWERS =
            LongStream.iterate(1, power -> 10 * power).limit(19).toArray();
    private static final Pattern EITHER_WAY = Pattern.compile("[-+]?[1-9]\\d{0,2}[.,]\\d{3}");
    private static final Pattern GROUPED = Pattern.compile("[-+]?[1-9]\\d{0,2}(_\\d{2,3})*_\\d{3}(\\..*)?");

    private final char separator;
    private final Supplier<Stream<String>> samples;
    private DecimalMark mark;

    /** The samples are other numbers of the file, which are looked at only if one can be read in two ways. */
    Decimals(DecimalMark mark, char separator, Supplier<Stream<String>> samples) {
        this.mark = mark;
        this.separator = separator;
        this.samples = samples;
    }

    /** Digits with at most one such mark, times ten to the power and rounded; or {@link #NOT_PLAIN}. */
    static long plain(byte[] bytes, int from, int to, int power, char point) {
        long value = 0;
        int at = from;
        for (; at < to && Bytes.isDigit(bytes[at]); at++) {
            value = 10 * value + bytes[at] - '0';
        }
        if (at == from || at - from + power > 19 || (at < to && bytes[at] != point)) {
            return NOT_PLAIN;
        }
        int left = power;
        for (at++; at < to; at++, left--) {
            if (!Bytes.isDigit(bytes[at])) {
                return NOT_PLAIN;
            }
            value = left > 0 ? 10 * value + bytes[at] - '0' : left == 0 && bytes[at] >= '5' ? value + 1 : value;
        }
        value *= POWERS[Math.max(0, left)];
        return value < 0 ? NOT_PLAIN : value;
    }

    /** The number times ten to the power, rounded. */
    long read(byte[] bytes, int from, int to, int power) {
        boolean mayBeGrouped = mark == DecimalMark.AUTO && to - from > 4 && to - from < 8 && bytes[to - 4] == '.';
        long value = mayBeGrouped && separator == ';'
                ? NOT_PLAIN
                : plain(bytes, from, to, power, mark == DecimalMark.COMMA ? ',' : '.');
        if (value != NOT_PLAIN) {
            return value;
        }
        BigDecimal scaled = parse(Bytes.text(bytes, from, to)).movePointRight(power);
        if (scaled.abs().compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) >= 0) {
            throw new Unreadable("is too large");
        }
        return scaled.setScale(0, RoundingMode.HALF_UP).longValue();
    }

    BigDecimal parse(String text) {
        if (text.length() > 60) {
            throw new Unreadable("is not a number");
        }
        DecimalMark own = shownBy(text);
        if (own == DecimalMark.AUTO && EITHER_WAY.matcher(text).matches()) {
            own = settle(text);
        } else if (mark == DecimalMark.AUTO && separator == ';') {
            mark = own;
        }
        String digits = text.replaceAll(own == DecimalMark.COMMA ? "[.'’\\h]" : "[,'’\\h]", "_")
                .replace(',', '.')
                .replace('−', '-');
        try {
            return Numbers.parse(GROUPED.matcher(digits).matches() ? digits.replace("_", "") : digits);
        } catch (InputException e) {
            throw new Unreadable("is not a number");
        }
    }

    /** The decimal mark that a number gives away, if it does. */
    private static DecimalMark shownBy(String text) {
        int last = Math.max(text.lastIndexOf('.'), text.lastIndexOf(','));
        if (last < 0 || EITHER_WAY.matcher(text).matches()) {
            return DecimalMark.AUTO;
        }
        boolean repeated = text.indexOf(text.charAt(last)) < last;
        return (text.charAt(last) == ',') != repeated ? DecimalMark.COMMA : DecimalMark.POINT;
    }

    private DecimalMark settle(String text) {
        if (mark == DecimalMark.AUTO) {
            mark = samples.get()
                    .filter(sample -> sample.matches("[-+]?[\\d.,]+"))
                    .map(Decimals::shownBy)
                    .filter(shown -> shown != DecimalMark.AUTO)
                    .findFirst()
                    .orElse(DecimalMark.AUTO);
        }
        // Semicolons stand between cells exactly where commas stand before decimals.
        if (mark == DecimalMark.AUTO && (separator == ';') == text.contains(",")) {
            mark = separator == ';' ? DecimalMark.COMMA : DecimalMark.POINT;
        }
        if (mark == DecimalMark.AUTO) {
            throw new InputException(Words.quote(text) + " may have decimals or thousands; set decimalMark"
                    + " (--decimal-mark) to point or comma");
        }
        return mark;
    }
}
