package dev.ratelab.gui.serve;

import dev.ratelab.chart.LaneHead;
import dev.ratelab.chart.LaneTotals;
import dev.ratelab.gui.Look;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.lanes.PolicyTrack;
import dev.ratelab.serve.LiveLane;
import java.util.Optional;

/** The lane of a policy that answers real requests, or shadows the one that does. */
final class LiveTrack extends PolicyTrack {
    private final String role;

    LiveTrack(Look look, boolean serving) {
        super(look, Ui.label(serving ? "SERVING" : "SHADOW", "heading", "role", serving ? "serving" : "shadow"));
        role = serving ? "serving" : "shadow";
    }

    void show(LiveLane lane) {
        LaneTotals totals = new LaneTotals(lane, Optional.empty());
        showPlot(lane);
        side.show(totals, lane.summary());
        head.show(new LaneHead(lane, lane.mechanism()), lane.mechanism());
        setAccessibleText(lane.summary().name() + ", " + role + ": " + totals.describe());
    }
}
