package dev.ratelab.sim;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Numbers;
import dev.ratelab.text.Message;

/** A figure of a policy's run that an expectation or a lesson's goal can bound. */
public enum Metric {
    OFFERED(Unit.COUNT, Message.of("sim.metrics.offered")),
    ALLOWED(Unit.COUNT, Message.of("sim.metrics.allowed")),
    DELAYED(Unit.COUNT, Message.of("sim.metrics.delayed")),
    REJECTED(Unit.COUNT, Message.of("sim.metrics.rejected")),
    REJECTION_RATE(Unit.SHARE, Message.of("sim.metrics.rejectionRate")),
    LOST(Unit.SHARE, Message.of("sim.metrics.lost")),
    LEGITIMATE_LOST(Unit.SHARE, Message.of("sim.metrics.legitimateLost")),
    ABUSE_SERVED(Unit.SHARE, Message.of("sim.metrics.abuseServed")),
    AMPLIFICATION(Unit.NUMBER, Message.of("sim.metrics.amplification")),
    PEAK(Unit.COUNT, Message.of("sim.metrics.peak")),
    PEAK_OF_ALL(Unit.COUNT, Message.of("sim.metrics.peakOfAll")),
    OVERSHOOT(Unit.NUMBER, Message.of("sim.metrics.overshoot")),
    WAIT_P99(Unit.TIME, Message.of("sim.metrics.waitP99")),
    WAIT_MAX(Unit.TIME, Message.of("sim.metrics.waitMax")),
    STATE_PER_KEY(Unit.COUNT, Message.of("sim.metrics.statePerKey")),
    GOODPUT(Unit.NUMBER, Message.of("sim.metrics.goodput")),
    LATENCY_P99(Unit.TIME, Message.of("sim.metrics.latencyP99"));

    /** How a metric's values are written. */
    public enum Unit {
        COUNT,
        NUMBER,
        SHARE,
        TIME
    }

    private final Unit unit;
    private final Message title;

    Metric(Unit unit, Message title) {
        this.unit = unit;
        this.title = title;
    }

    public Message title() {
        return title;
    }

    /** @deprecated Use {@link #title}. */
    @Deprecated
    public String meaning() {
        return title.text();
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
