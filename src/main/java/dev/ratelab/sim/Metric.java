package dev.ratelab.sim;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Numbers;

/** A figure of a policy's run that an expectation or a lesson's goal can bound. */
public enum Metric {
    OFFERED(Unit.COUNT, "attempts offered"),
    ALLOWED(Unit.COUNT, "attempts allowed"),
    DELAYED(Unit.COUNT, "attempts delayed"),
    REJECTED(Unit.COUNT, "attempts rejected"),
    REJECTION_RATE(Unit.SHARE, "share of attempts rejected"),
    LOST(Unit.SHARE, "share of requests never served"),
    LEGITIMATE_LOST(Unit.SHARE, "share of legitimate requests never served"),
    ABUSE_SERVED(Unit.SHARE, "share of abusive requests served"),
    AMPLIFICATION(Unit.NUMBER, "attempts per request"),
    PEAK(Unit.COUNT, "peak served to one client"),
    PEAK_OF_ALL(Unit.COUNT, "peak served to everyone"),
    OVERSHOOT(Unit.NUMBER, "peak ÷ limit"),
    WAIT_P99(Unit.TIME, "p99 wait"),
    WAIT_MAX(Unit.TIME, "longest wait"),
    STATE_PER_KEY(Unit.COUNT, "bytes of state per key"),
    GOODPUT(Unit.NUMBER, "requests served per second"),
    LATENCY_P99(Unit.TIME, "p99 latency");

    /** How a metric's values are written. */
    public enum Unit {
        COUNT,
        NUMBER,
        SHARE,
        TIME
    }

    private final Unit unit;
    private final String meaning;

    Metric(Unit unit, String meaning) {
        this.unit = unit;
        this.meaning = meaning;
    }

    public String meaning() {
        return meaning;
    }

    public double parse(String text) {
        return switch (unit) {
            case COUNT, NUMBER -> Numbers.parse(text).doubleValue();
            case SHARE -> Kinds.SHARE.parse(text);
            case TIME -> (double) Durations.parse(text);
        };
    }

    public String format(double value) {
        return switch (unit) {
            case COUNT, NUMBER -> Numbers.rounded(value, 2);
            case SHARE -> Numbers.percent(value);
            case TIME -> Durations.brief((long) value);
        };
    }
}
