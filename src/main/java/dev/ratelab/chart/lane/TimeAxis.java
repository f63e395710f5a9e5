package dev.ratelab.chart.lane;

import dev.ratelab.analysis.Viewport;
import dev.ratelab.chart.Box;
import dev.ratelab.chart.Drawing;
import dev.ratelab.chart.Pen;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;

/** The labels under the lanes. */
public record TimeAxis(Viewport view) implements Drawing {
    @Override
    public void draw(Pen pen, Box box) {
        Box axis = LanePlot.timeBox(box);
        Pen.Type type = pen.muted(11);
        double columnsPerUnit = view.columns() / axis.width();
        long stepNanos = view.roundStepNanos(60 * columnsPerUnit);
        double widest = type.width(Durations.clock(view.toNanos() - view.toNanos() % stepNanos - stepNanos, stepNanos));
        stepNanos = Math.max(stepNanos, view.roundStepNanos((widest + 28) * columnsPerUnit));
        long firstNanos = ExactMath.mulDivUp(view.fromNanos(), 1, stepNanos) * stepNanos;
        for (long nanos = firstNanos; nanos <= view.toNanos(); nanos += stepNanos) {
            String text = Durations.clock(nanos, stepNanos);
            double x = axis.across(view.fraction(nanos));
            pen.upright(x, box.y(), 4);
            double half = type.width(text) / 2;
            double centerX = Math.max(box.x() + half, Math.min(x, box.right() - half));
            pen.text(text, centerX, box.y() + 16, type, Pen.Align.CENTER);
        }
    }
}
