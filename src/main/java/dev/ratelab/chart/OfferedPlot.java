package dev.ratelab.chart;

import dev.ratelab.analysis.Lane;
import dev.ratelab.analysis.Trace;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Outcome;
import dev.ratelab.traffic.Traffic;
import java.util.List;

/** The demand that every policy meets: first attempts over time, with what is written beside it. */
public record OfferedPlot(Lane lane) implements Drawing {
    @Override
    public void draw(Pen pen, Box box) {
        drawBars(pen, box, lane.trace());
    }

    public static void drawBars(Pen pen, Box box, Trace trace) {
        long most =
                trace.bins().stream().mapToLong(Trace.Bin::firstAttempts).max().orElse(0);
        Band band = new Band(pen, LanePlot.timeBox(box).inset(10, 0, 8, 0), trace.view(), (double) most);
        band.baseline();
        for (Trace.Bin bin : trace.bins()) {
            if (bin.firstAttempts() > 0) {
                pen.fill(
                        band.bar(trace, bin, 0, Math.max(1, band.box().height() * bin.firstAttempts() / most)),
                        pen.palette().offered());
            }
        }
        band.tick((double) most, Numbers.compact((double) most));
    }

    public Drawing heading() {
        Traffic traffic = lane.recording().setup().traffic();
        long requests = lane.summary().fate().requests();
        String count = Numbers.compact((double) requests)
                + (requests == 1 ? " request, " : " requests, ")
                + Numbers.compact(traffic.clients())
                + (traffic.clients() == 1 ? " client" : " clients");
        // Closed-loop users ask at a different pace under each policy.
        String bars = "bars of " + Durations.label(lane.trace().binNanos())
                + (traffic.crowds().isEmpty() ? "" : ", in the first lane");
        return heading(traffic.reacts() ? "Demand" : "Offered", List.of(count, bars));
    }

    public static Drawing heading(String title, List<String> lines) {
        return (pen, box) -> {
            Box at = box.inset(0, 0, 0, LaneHead.INDENT);
            pen.text(title, at.x(), at.y() + 19, pen.heading(), Pen.Align.LEFT);
            for (int i = 0; i < lines.size(); i++) {
                pen.text(
                        pen.small().fit(lines.get(i), at.width()),
                        at.x(),
                        at.y() + 33 + 13 * i,
                        pen.small(),
                        Pen.Align.LEFT);
            }
        };
    }

    public static Drawing legend() {
        return (pen, box) -> {
            for (Outcome outcome : Outcome.values()) {
                double y = box.centerY() + 14 * (outcome.ordinal() - 1);
                boolean narrow = box.width() < LaneTotals.WIDTH - 10;
                pen.mark(outcome, box.x() + (narrow ? 4 : 7), y, 3.2);
                pen.text(
                        outcome.word(),
                        box.x() + (narrow ? 11 : 16),
                        y + 4,
                        new Pen.Type(narrow ? 10 : 11, false, pen.palette().muted()),
                        Pen.Align.LEFT);
            }
        };
    }
}
