package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.Viewport;
import dev.ratelab.model.Durations;

/** The stretch of time that a {@link LanesView} shows. A replay and a live run each implement it. */
public interface LanesViewModel {
    /** Zooming stops at this length. */
    long LEAST_SPAN_NANOS = 1000;

    /** The stretch that the plots show now. */
    Viewport drawn();

    /** The stretch that was last asked for, which may not be drawn yet. */
    Viewport view();

    void show(long fromNanos, long lengthNanos);

    /** Leaves any zoom. */
    void showAll();

    /** Says how many pixel columns the plots have. */
    void setColumns(int columns);

    /** The user has clicked a time outside the lanes. */
    void timeClicked(long nanos);

    /** What the cursor says at a time. */
    default String timeLabel(long nanos) {
        return Durations.clock(nanos, drawn().roundStepNanos(1));
    }

    /** Multiplies the length of the stretch by a factor. The given time stays where it is on screen. */
    default void zoomAround(long nanos, double factor) {
        long lengthNanos = Math.max(LEAST_SPAN_NANOS, (long) (view().lengthNanos() * factor));
        show(nanos - (long) (view().fraction(nanos) * lengthNanos), lengthNanos);
    }

    /** Moves the stretch by a share of its length. */
    default void pan(double share) {
        show(view().fromNanos() + (long) (view().lengthNanos() * share), view().lengthNanos());
    }
}
