/**
 * The lanes in the window. {@link dev.ratelab.gui.lanes.LanesView} and {@link dev.ratelab.gui.lanes.ExplanationView} show
 * a replay or a live run. The rest is the Simulate view, which replays a finished run under a playhead.
 */
package dev.ratelab.gui.lanes;
