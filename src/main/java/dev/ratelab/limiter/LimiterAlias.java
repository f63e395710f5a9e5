package dev.ratelab.limiter;

import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import java.util.List;

/** A product that needs no limiter of its own, because it is a textbook one with certain settings. */
public record LimiterAlias(String title, String summary, Spec<Algorithm> limiter) {
    public static final List<LimiterAlias> ALL = List.of(
            new LimiterAlias(
                    "Bucket4j",
                    "A token bucket: refillGreedy is the smooth refill, and refillIntervally the interval one.",
                    Spec.starter(new TokenBucket())),
            new LimiterAlias(
                    "express-rate-limit",
                    "A fixed window that opens at a key's first request and counts rejections.",
                    firstRequestWindow(10, 10 * Durations.SECOND)),
            new LimiterAlias(
                    "rate-limiter-flexible",
                    "A fixed window that opens at a key's first request, counts rejections and can block.",
                    firstRequestWindow(10, 10 * Durations.SECOND)));

    /** The window that most middleware counts in. */
    public static Spec<Algorithm> firstRequestWindow(long limit, long windowNanos) {
        return new Spec<>(
                new FixedWindow(),
                Settings.NONE
                        .with(Algorithm.LIMIT, limit)
                        .with(Algorithm.WINDOW, windowNanos)
                        .with(FixedWindow.ANCHOR, FixedWindow.Anchor.FIRST_REQUEST)
                        .with(Algorithm.COUNT_REJECTED, true));
    }
}
