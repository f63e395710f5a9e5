package dev.ratelab.limiter;

import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.text.Message;

/** A product that needs no limiter of its own, because it is a textbook one with certain settings. */
public record LimiterAlias(String title, Message summary, Spec<Algorithm> limiter) {
    /** The window that most middleware counts in. */
    public static Spec<Algorithm> firstRequestWindow(long limit, long windowNanos) {
        Settings size = Settings.NONE.with(Algorithm.LIMIT, limit).with(Algorithm.WINDOW, windowNanos);
        Settings anchored = size.with(FixedWindow.ANCHOR, FixedWindow.Anchor.FIRST_REQUEST);
        return new Spec<>(new FixedWindow(), anchored.with(Algorithm.COUNT_REJECTED, true));
    }
}
