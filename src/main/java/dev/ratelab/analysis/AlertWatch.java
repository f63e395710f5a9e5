package dev.ratelab.analysis;

import dev.ratelab.policy.Alert;
import java.util.ArrayList;
import java.util.List;

/** Checks one alert at the end of each of its spans. */
final class AlertWatch {
    private final Alert alert;
    private final long spanNanos;
    private final List<Summary.Firing> firings = new ArrayList<>();
    private long endNanos;
    private long attempts;
    private long rejected;

    AlertWatch(Alert alert) {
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
            if (last >= 0 && firings.get(last).untilNanos() == endNanos - spanNanos) {
                firings.set(
                        last,
                        new Summary.Firing(
                                firings.get(last).alert(), firings.get(last).fromNanos(), endNanos));
            } else {
                firings.add(new Summary.Firing(
                        last >= 0 ? firings.get(last).alert() : alert.describe(), endNanos - spanNanos, endNanos));
            }
        }
        attempts = 0;
        rejected = 0;
    }

    List<Summary.Firing> finish() {
        closeSpan();
        return firings;
    }
}
