package dev.ratelab.chart;

import dev.ratelab.analysis.tune.LoadRamp;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Outcome;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/** The backend's p99 against the load on it, with the knee and the proposed limit. */
public record RampPlot(LoadRamp ramp) implements Drawing {
    /** The scale stops at this multiple of the lightest load's p99, so that the knee is not flattened. */
    private static final double HEADROOM = 6;

    @Override
    public void draw(Pen pen, Box box) {
        Palette palette = pen.palette();
        List<LoadRamp.Step> steps = ramp.steps();
        Box rest = PlotFrame.drawTitle(pen, box, Message.of("chart.tune.rampTitle"));
        Legend legend = new Legend()
                .line(Message.of("chart.tune.noLimiter"), palette.rejected())
                .line(Message.of("chart.tune.behindLimit"), palette.allowed());
        if (steps.stream().anyMatch(LoadRamp.Step::failing)) {
            legend.add(Message.of("chart.tune.failing"), (own, x, y) -> own.mark(Outcome.REJECTED, x, y, 5));
        }
        double highest = steps.stream().mapToLong(LoadRamp.Step::p99Nanos).max().orElseThrow();
        double top = Math.min(1.15 * highest, HEADROOM * steps.get(0).p99Nanos());
        double heaviest = steps.get(steps.size() - 1).perSecond();
        PlotFrame frame = PlotFrame.in(legend.drawBelow(pen, rest), heaviest, top);
        Box area = frame.area();
        double knee = ramp.kneePerSecond();
        Box advised = new Box(frame.x(0.7 * knee), area.y(), frame.x(0.8 * knee) - frame.x(0.7 * knee), area.height());
        pen.fill(advised, palette.tint(palette.allowed(), 0.14));
        frame.drawY(pen, PlotFrame.timeStep(top, area.height() / 40), nanos -> Durations.brief((long) nanos));
        frame.drawX(pen, frame.stepX(), rate -> Numbers.rounded(rate, 3), Message.of("chart.tune.load"));
        frame.dashesAt(pen, knee, palette.text());
        frame.dashesAt(pen, ramp.limitPerSecond(), palette.allowed());
        drawCurves(pen, frame, top);
        String kneeText = Pen.words("chart.tune.knee", Numbers.compact(knee));
        frame.note(pen, kneeText, frame.x(knee), area.bottom() - 10, pen.bold(12));
        Pen.Type limit = new Pen.Type(12, true, palette.allowed());
        String text = Pen.words("chart.tune.limit", ramp.rate().toString());
        pen.label(text, Math.max(area.x() + 3, advised.x() - 6 - limit.width(text)), area.y() + 16, limit);
    }

    private void drawCurves(Pen pen, PlotFrame frame, double top) {
        List<LoadRamp.Step> steps = ramp.steps();
        IntToDoubleFunction load = i -> steps.get(i).perSecond();
        IntToDoubleFunction p99 = i -> Math.min(top, (double) steps.get(i).p99Nanos());
        IntToDoubleFunction limited = i -> Math.min(top, (double) steps.get(i).limitedP99Nanos());
        // The curve without a limiter ends where it leaves the scale.
        long inside = steps.stream().takeWhile(step -> step.p99Nanos() <= top).count();
        IntToDoubleFunction cut = i -> i < inside ? load.applyAsDouble(i) : loadAt(top, steps.get(i - 1), steps.get(i));
        Palette palette = pen.palette();
        pen.stroke(frame.line((int) Math.min(steps.size(), inside + 1), cut, p99), palette.rejected(), 2.4);
        pen.stroke(frame.line(steps.size(), load, limited), palette.allowed(), 2);
        for (int i = 0; i < steps.size(); i++) {
            if (steps.get(i).failing()) {
                pen.mark(Outcome.REJECTED, frame.x(load.applyAsDouble(i)), frame.y(p99.applyAsDouble(i)), 5);
            }
        }
    }

    /** The load at which the line between two steps reaches this p99. */
    private static double loadAt(double nanos, LoadRamp.Step below, LoadRamp.Step above) {
        double share = (nanos - below.p99Nanos()) / (above.p99Nanos() - below.p99Nanos());
        return below.perSecond() + share * (above.perSecond() - below.perSecond());
    }
}
