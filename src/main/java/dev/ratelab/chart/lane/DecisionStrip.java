package dev.ratelab.chart.lane;

import dev.ratelab.analysis.trace.LaneData;
import dev.ratelab.analysis.trace.Trace;
import dev.ratelab.chart.Box;
import dev.ratelab.chart.Palette;
import dev.ratelab.chart.Pen;
import dev.ratelab.model.Outcome;
import java.awt.Color;

/** A lane's decisions: a mark for each attempt where they fit, and otherwise stacked bars. */
public record DecisionStrip(Pen pen, LaneData lane, Box box) {
    /** A bar is at least this many pixels high, so that one rejection among a million stays visible. */
    private static final double LEAST_BAR = 2;

    private static final double STRIPE = 4;

    public void draw() {
        MarkLayout.of(lane.trace(), box).ifPresentOrElse(marks -> marks.forEach(this::drawMark), this::drawBars);
    }

    private void drawMark(MarkLayout.Placed placed) {
        if (placed.mark().wrong()) {
            Box around = new Box(placed.x(), placed.y(), 0, 0).inset(-placed.radius() - 0.75);
            pen.fill(Pen.rounded(around, 1.5), wrongColor(pen));
        }
        pen.mark(placed.mark().outcome(), placed.x(), placed.y(), placed.radius());
    }

    /** The colour behind a decision that an exact log makes differently. */
    static Color wrongColor(Pen pen) {
        return pen.palette().tint(pen.palette().playhead(), 0.45);
    }

    /** Rejections are striped, so that they differ by more than colour. */
    private void drawBar(Box bar, Outcome outcome) {
        Palette palette = pen.palette();
        pen.fill(bar, palette.of(outcome));
        for (double y = box.bottom() - STRIPE; outcome == Outcome.REJECTED && y > bar.y() + LEAST_BAR; y -= STRIPE) {
            if (y < bar.bottom() - 1) {
                pen.fill(new Box(bar.x(), Math.floor(y), bar.width(), 1), palette.tint(palette.rejected(), 0.45));
            }
        }
    }

    private void drawBars() {
        Trace trace = lane.trace();
        Band band = new Band(pen, box, trace.view(), trace.most(Trace.Bin::offered));
        for (Trace.Bin bin : trace.bins()) {
            long[] counts = {bin.allowed(), bin.delayed(), bin.rejected()};
            double stacked = 0;
            for (Outcome outcome : Outcome.values()) {
                long count = counts[outcome.ordinal()];
                double height = count == 0 ? 0 : Math.max(LEAST_BAR, box.height() * count / band.top());
                if (height > 0) {
                    drawBar(band.bar(trace, bin, stacked, height), outcome);
                }
                stacked += height;
            }
            if (bin.wrong() > 0) {
                pen.fill(band.bar(trace, bin, -3.5, 2.5), wrongColor(pen));
            }
        }
        band.tickTop();
        if (trace.bins().stream().anyMatch(bin -> bin.firstAttempts() < bin.offered())) {
            pen.stroke(
                    band.steps(trace, Trace.Bin::firstAttempts), pen.palette().text(), 1.3);
            String legend = Pen.words("chart.lanes.demandLine");
            pen.label(legend, box.right() - pen.small().width(legend), box.y() + 7, pen.small());
        }
    }
}
