package dev.ratelab.report;

import dev.ratelab.io.Json;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import java.util.function.DoubleFunction;

/** How a table writes a number: for the eye, and as a plain number for a spreadsheet. */
public enum Unit {
    COUNT("", value -> Numbers.grouped((long) value)),
    NUMBER("", value -> Numbers.rounded(value, 2)),
    PER_SECOND(" (per s)", value -> Numbers.rounded(value, 1) + "/s"),
    /** From 0 to 1, written as a percentage. */
    SHARE(" (%)", Numbers::percent),
    MULTIPLE("", Numbers::times),
    /** Written in milliseconds for a spreadsheet. */
    NANOS(" (ms)", value -> Durations.brief((long) value)),
    BYTES(" (bytes)", value -> Numbers.bytes((long) value));

    private static final int PLAIN_DECIMALS = 6;

    /** What a spreadsheet's header adds to the column's title. */
    final String headerSuffix;

    @SuppressWarnings("ImmutableEnumChecker") // Every one is a pure function.
    private final DoubleFunction<String> writer;

    Unit(String headerSuffix, DoubleFunction<String> writer) {
        this.headerSuffix = headerSuffix;
        this.writer = writer;
    }

    /** One value, or the range "3 to 12" that several lie in. */
    public String write(double... values) {
        return Numbers.range(values, writer);
    }

    String plain(double value) {
        double scaled = this == SHARE ? value * 100 : this == NANOS ? value / Durations.MILLISECOND : value;
        return Json.rounded(scaled, PLAIN_DECIMALS).toPlainString();
    }
}
