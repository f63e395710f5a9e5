package dev.ratelab.analysis.tune.study;

import dev.ratelab.model.Kind;
import dev.ratelab.model.Numbers;
import dev.ratelab.sim.Metric;
import dev.ratelab.text.Message;

/** A figure that is measured for each setting. Less is better. Each measure can colour the map or have a goal. */
public enum Measure {
    REJECTED(
            Metric.LOST,
            "analysis.tune.measures.rejected",
            "analysis.tune.measures.rejectedTitle",
            "analysis.tune.measures.rejectedOf"),
    LEGITIMATE_REJECTED(
            Metric.LOST,
            "analysis.tune.measures.legitimate",
            "analysis.tune.measures.legitimateTitle",
            "analysis.tune.measures.legitimateOf"),
    CLIENTS_AFFECTED(
            Metric.OFFERED,
            "analysis.tune.measures.clients",
            "analysis.tune.measures.clientsTitle",
            "analysis.tune.measures.clientsOf"),
    ABUSE_ADMITTED(
            Metric.LOST,
            "analysis.tune.measures.abuse",
            "analysis.tune.measures.abuseTitle",
            "analysis.tune.measures.abuseOf"),
    PROTECTED_REJECTED(
            Metric.OFFERED,
            "analysis.tune.measures.protected",
            "analysis.tune.measures.protectedTitle",
            "analysis.tune.measures.protectedOf"),
    PEAK(
            Metric.PEAK,
            "analysis.tune.measures.peak",
            "analysis.tune.measures.peakTitle",
            "analysis.tune.measures.peakOf"),
    BACKEND_RATE(
            Metric.PEAK,
            "analysis.tune.measures.backend",
            "analysis.tune.measures.backendTitle",
            "analysis.tune.measures.backendOf"),
    WAIT_P99(
            Metric.WAIT_P99,
            "analysis.tune.measures.waitP99",
            "analysis.tune.measures.waitP99Title",
            "analysis.tune.measures.waitP99Of"),
    WAIT_MAX(
            Metric.WAIT_P99,
            "analysis.tune.measures.wait",
            "analysis.tune.measures.waitTitle",
            "analysis.tune.measures.waitOf"),
    BACKEND_P99(
            Metric.WAIT_P99,
            "analysis.tune.measures.latency",
            "analysis.tune.measures.latencyTitle",
            "analysis.tune.measures.latencyOf");

    public static final Kind.Choice<Measure> KIND = new Kind.Choice<>(Measure.class);

    private final Metric writtenAs;
    private final String labelKey;
    private final String titleKey;
    private final String amountKey;

    Measure(Metric writtenAs, String labelKey, String titleKey, String amountKey) {
        this.writtenAs = writtenAs;
        this.labelKey = labelKey;
        this.titleKey = titleKey;
        this.amountKey = amountKey;
    }

    /** The name in a table's header or inside a sentence. */
    public Message label() {
        return Message.of(labelKey);
    }

    /** The name as a heading or a menu item. */
    public Message title() {
        return Message.of(titleKey);
    }

    /** For example, "2% of requests rejected". The value only chooses between singular and plural. */
    public Message withAmount(Object amount, double value) {
        return Message.of(amountKey, amount, value);
    }

    /** Whether it depends on when requests are served. That takes far longer to measure than whether they are. */
    public boolean timed() {
        return writtenAs == Metric.PEAK || isTime();
    }

    public boolean isShare() {
        return writtenAs == Metric.LOST;
    }

    public boolean isTime() {
        return writtenAs == Metric.WAIT_P99;
    }

    /** Small shares keep two decimals, because a goal of 1% is decided between 0.98% and 1.02%. */
    public String format(double value) {
        if (isShare() && value > 0 && value < 0.1) {
            return value < 0.0001 ? "<0.01%" : Numbers.rounded(100 * value, 2) + "%";
        }
        return writtenAs.format(value);
    }
}
