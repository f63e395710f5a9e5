package dev.ratelab.analysis.summary;

import dev.ratelab.policy.Alert;
import java.util.ArrayList;
import java.util.List;

/** Checks one alert at the end of each of its spans. Consecutive spans in which it fires are joined. */
final class AlertMeter {
    private final Alert alert;

    private final long spanNanos;
    private final List<Summary.Firing> firings = new ArrayList<>();
    private long endNanos;
    private long attempts;
    private long rejected;

    AlertMeter(Alert alert) {
        this.alert = alert;

        spanNanos = alert.spanNanos();
    }

    void add(long nowNanos, boolean refused) {
        if (nowNanos >= endNanos) {
            closeSpan();
            endNanos = nowNanos - nowNanos % spanNanos + spanNanos;
        }
        attempts++;
        rejected += refused ? 1 : 0;
    }

    private void closeSpan() {
        if (attempts > 0 && alert.fires(attempts, rejected)) {
            int last = firings.size() - 1;
            boolean joins = last >= 0 && firings.get(last).untilNanos() == endNanos - spanNanos;
            long fromNanos = joins ? firings.remove(last).fromNanos() : endNanos - spanNanos;
            firings.add(new Summary.Firing(alert.description(), fromNanos, endNanos));
        }
        attempts = 0;
        rejected = 0;
    }

    List<Summary.Firing> finish() {
        closeSpan();
        return firings;
    }
}
