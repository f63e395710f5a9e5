package dev.ratelab.chart;

import dev.ratelab.analysis.tune.LoadRamp;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Outcome;
import java.util.List;

/** The backend's p99 against the load on it, with the knee and the proposed limit. */
public record RampPlot(LoadRamp ramp) implements Drawing {
    /** The scale stops at this multiple of the lightest load's p99, so that the knee is not flattened. */
    private static final double HEADROOM = 6;

    @Override
    public void draw(Pen pen, Box box) {
        Palette palette = pen.palette();
        List<LoadRamp.Step> steps = ramp.steps();
        pen.text(
                "Backend p99 as the load rises",
                box.x(),
                box.y() + 14,
                new Pen.Type(14, true, palette.text()),
                Pen.Align.LEFT);
        Legend legend = new Legend()
                .line("no limiter", palette.rejected())
                .line("behind the proposed limit", palette.allowed());
        if (steps.stream().anyMatch(LoadRamp.Step::failing)) {
            legend.add("over 1% of requests fail", (own, x, y) -> own.mark(Outcome.REJECTED, x, y, 5));
        }
        double highest = steps.stream().mapToLong(LoadRamp.Step::p99Nanos).max().orElseThrow();
        double top = Math.min(1.15 * highest, HEADROOM * steps.get(0).p99Nanos());
        PlotFrame frame = PlotFrame.in(
                legend.drawBelow(pen, box).inset(24, 0, 0, 0),
                steps.get(steps.size() - 1).perSecond(),
                top);
        Box area = frame.area();
        double knee = ramp.kneePerSecond();
        pen.fill(
                new Box(frame.x(0.7 * knee), area.y(), frame.x(0.8 * knee) - frame.x(0.7 * knee), area.height()),
                palette.tint(palette.allowed(), 0.14));
        frame.drawY(pen, PlotFrame.timeStep(top, area.height() / 40), nanos -> Durations.brief((long) nanos));
        frame.drawX(
                pen,
                PlotFrame.roundStep(frame.mostX() * 60 / Math.max(60, area.width())),
                rate -> Numbers.rounded(rate, 3),
                "requests offered a second");
        pen.dashes(frame.x(knee), area.y(), frame.x(knee), area.bottom(), palette.text());
        pen.dashes(
                frame.x(ramp.limitPerSecond()),
                area.y(),
                frame.x(ramp.limitPerSecond()),
                area.bottom(),
                palette.allowed());
        // The line ends where it leaves the scale.
        int shown = (int) Math.min(
                steps.size(),
                steps.stream().takeWhile(step -> step.p99Nanos() <= top).count() + 1);
        pen.stroke(
                frame.line(
                        shown,
                        i -> steps.get(i).p99Nanos() <= top
                                ? steps.get(i).perSecond()
                                : crossing(steps.get(i - 1), steps.get(i), top),
                        i -> Math.min(top, (double) steps.get(i).p99Nanos())),
                palette.rejected(),
                2.4);
        pen.stroke(
                frame.line(
                        steps.size(),
                        i -> steps.get(i).perSecond(),
                        i -> Math.min(top, (double) steps.get(i).limitedP99Nanos())),
                palette.allowed(),
                2);
        steps.stream()
                .filter(LoadRamp.Step::failing)
                .forEach(step -> pen.mark(
                        Outcome.REJECTED,
                        frame.x(step.perSecond()),
                        frame.y(Math.min(top, (double) step.p99Nanos())),
                        5));
        frame.note(
                pen,
                "knee " + Numbers.compact(knee) + "/s",
                frame.x(knee),
                area.bottom() - 10,
                new Pen.Type(12, true, palette.text()));
        Pen.Type limit = new Pen.Type(12, true, palette.allowed());
        String text = "limit " + ramp.rate();
        pen.label(text, Math.max(area.x() + 3, frame.x(0.7 * knee) - 6 - limit.width(text)), area.y() + 16, limit);
    }

    private static double crossing(LoadRamp.Step below, LoadRamp.Step above, double nanos) {
        return below.perSecond()
                + (above.perSecond() - below.perSecond())
                        * (nanos - below.p99Nanos())
                        / (above.p99Nanos() - below.p99Nanos());
    }
}
