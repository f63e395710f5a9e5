package dev.ratelab.analysis.tune.study;

import dev.ratelab.model.Kind;
import dev.ratelab.model.Numbers;
import dev.ratelab.sim.Metric;

/** What is measured of a setting. Less is better, and each can colour the map or be held under a goal. */
public enum Measure {
    REJECTED("requests rejected", Metric.LOST, false),
    LEGITIMATE_REJECTED("legitimate requests rejected", Metric.LOST, false),
    CLIENTS_AFFECTED("clients affected", Metric.OFFERED, false),
    ABUSE_ADMITTED("abuse admitted", Metric.LOST, false),
    PROTECTED_REJECTED("protected requests rejected", Metric.OFFERED, false),
    PEAK("peak to one client", Metric.PEAK, true),
    BACKEND_RATE("peak to the backend", Metric.PEAK, true),
    WAIT_P99("p99 wait", Metric.WAIT_P99, true),
    WAIT_MAX("longest wait", Metric.WAIT_P99, true),
    BACKEND_P99("backend p99", Metric.WAIT_P99, true);

    public static final Kind.Choice<Measure> KIND = new Kind.Choice<>(Measure.class);

    public static final int COUNT = values().length;

    private final String label;
    private final Metric writtenAs;
    private final boolean timed;

    Measure(String label, Metric writtenAs, boolean timed) {
        this.label = label;
        this.writtenAs = writtenAs;
        this.timed = timed;
    }

    public String label() {
        return label;
    }

    /** Whether it depends on when requests are served, which costs far more to measure than whether they are. */
    public boolean timed() {
        return timed;
    }

    public boolean isShare() {
        return writtenAs == Metric.LOST;
    }

    public boolean isTime() {
        return writtenAs == Metric.WAIT_P99;
    }

    /** "2% of requests rejected", "3 clients affected", "a p99 wait of 120 ms". */
    public String phrase(String amount) {
        return isShare()
                ? amount + " of " + label
                : timed
                        ? "a " + label + " of " + amount
                        : amount + " " + (amount.matches("(.* )?1") ? label.replaceFirst("s ", " ") : label);
    }

    /** Shares keep two decimals, because a goal of 1% is decided between 0.98% and 1.02%. */
    public String format(double value) {
        if (Double.isNaN(value)) {
            return "not measured";
        }
        if (isShare() && value > 0 && value < 0.1) {
            return value < 0.0001 ? "<0.01%" : Numbers.rounded(100 * value, 2) + "%";
        }
        return writtenAs.format(value);
    }
}
