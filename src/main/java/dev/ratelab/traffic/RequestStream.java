package dev.ratelab.traffic;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Requests;
import java.util.List;

/** Every source's open-loop requests, merged by time. At one instant, earlier sources come first. */
public final class RequestStream {
    private final Feed[] feeds;

    RequestStream(List<Feed> feeds) {
        this.feeds = feeds.toArray(Feed[]::new);
    }

    /** Replaces the block's contents with the next requests. It is left empty at the end. */
    public void fill(Requests block) {
        block.size = 0;
        while (!block.full()) {
            int first = -1;
            long firstNanos = Durations.NEVER;
            long lastNanos = Durations.NEVER - 1;
            for (int i = 0; i < feeds.length; i++) {
                long nanos = feeds[i].nextNanos();
                if (nanos < firstNanos) {
                    lastNanos = firstNanos - 1;
                    firstNanos = nanos;
                    first = i;
                } else {
                    lastNanos = Math.min(lastNanos, nanos);
                }
            }
            if (first < 0) {
                return;
            }
            feeds[first].emit(block, lastNanos);
        }
    }

    public void copyFrom(RequestStream other) {
        for (int i = 0; i < feeds.length; i++) {
            feeds[i].copyFrom(other.feeds[i]);
        }
    }
}
