package dev.ratelab.analysis.tune.study;

import dev.ratelab.model.Numbers;
import dev.ratelab.model.field.Kind;
import dev.ratelab.sim.Metric;
import dev.ratelab.text.Message;
import java.util.List;

/** A figure that is measured for each setting. Less is better. Each measure can colour the map or have a goal. */
public enum Measure {
    REJECTED(Metric.LOST, "analysis.tune.measures.rejected", "analysis.tune.measures.rejectedOf"),
    LEGITIMATE_REJECTED(Metric.LOST, "analysis.tune.measures.legitimate", "analysis.tune.measures.legitimateOf"),
    CLIENTS_AFFECTED(Metric.OFFERED, "analysis.tune.measures.clients", "analysis.tune.measures.clientsOf"),
    ABUSE_ADMITTED(Metric.LOST, "analysis.tune.measures.abuse", "analysis.tune.measures.abuseOf"),
    PROTECTED_REJECTED(Metric.OFFERED, "analysis.tune.measures.protected", "analysis.tune.measures.protectedOf"),
    PEAK(Metric.PEAK, "analysis.tune.measures.peak", "analysis.tune.measures.peakOf"),
    BACKEND_RATE(Metric.PEAK_OF_ALL, "analysis.tune.measures.backend", "analysis.tune.measures.backendOf"),
    WAIT_P99(Metric.WAIT_P99, "analysis.tune.measures.waitP99", "analysis.tune.measures.waitP99Of"),
    WAIT_MAX(Metric.WAIT_MAX, "analysis.tune.measures.wait", "analysis.tune.measures.waitOf"),
    BACKEND_P99(Metric.LATENCY_P99, "analysis.tune.measures.latency", "analysis.tune.measures.latencyOf");

    public static final Kind.Choice<Measure> KIND = new Kind.Choice<>(Measure.class);
    /** These depend on when requests are served. That takes far longer to measure than whether they are. */
    public static final List<Measure> TIMED = List.of(PEAK, BACKEND_RATE, WAIT_P99, WAIT_MAX, BACKEND_P99);

    private final String labelKey;
    private final String amountKey;
    /** A timed measure is this metric of a run. The others are only written like it. */
    public final Metric metric;

    Measure(Metric metric, String labelKey, String amountKey) {
        this.metric = metric;
        this.labelKey = labelKey;
        this.amountKey = amountKey;
    }

    /** The name in a table's header or inside a sentence. */
    public Message label() {
        return Message.of(labelKey);
    }

    /** The name as a heading or a menu item. */
    public Message title() {
        return Message.of(
                switch (this) {
                    case REJECTED -> "analysis.tune.measures.rejectedTitle";
                    case LEGITIMATE_REJECTED -> "analysis.tune.measures.legitimateTitle";
                    case CLIENTS_AFFECTED -> "analysis.tune.measures.clientsTitle";
                    case ABUSE_ADMITTED -> "analysis.tune.measures.abuseTitle";
                    case PROTECTED_REJECTED -> "analysis.tune.measures.protectedTitle";
                    case PEAK -> "analysis.tune.measures.peakTitle";
                    case BACKEND_RATE -> "analysis.tune.measures.backendTitle";
                    case WAIT_P99 -> "analysis.tune.measures.waitP99Title";
                    case WAIT_MAX -> "analysis.tune.measures.waitTitle";
                    case BACKEND_P99 -> "analysis.tune.measures.latencyTitle";
                });
    }

    /** For example, "2% of requests rejected". The value only chooses between singular and plural. */
    public Message withAmount(Object amount, double value) {
        return Message.of(amountKey, amount, value);
    }

    public boolean timed() {
        return TIMED.contains(this);
    }

    public boolean isShare() {
        return metric == Metric.LOST;
    }

    public boolean isTime() {
        return this == WAIT_P99 || this == WAIT_MAX || this == BACKEND_P99;
    }

    /** Small shares keep two decimals, because a goal of 1% is decided between 0.98% and 1.02%. */
    public String format(double value) {
        if (isShare() && value > 0 && value < 0.1) {
            return value < 0.0001 ? "<0.01%" : Numbers.rounded(100 * value, 2) + "%";
        }
        return metric.format(value);
    }
}
