package dev.ratelab.chart.lane;

import dev.ratelab.analysis.trace.Lane;
import dev.ratelab.analysis.trace.Trace;
import dev.ratelab.chart.Box;
import dev.ratelab.chart.Drawing;
import dev.ratelab.chart.Pen;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Outcome;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import java.util.List;

/** The row above the lanes: the first attempts that every policy meets, over time. */
public record DemandPlot(Trace trace) implements Drawing {
    /** What stands to the left of the plot. */
    public record Heading(Message title, List<Message> lines) implements Drawing {
        /** The heading for a simulated run. */
        public static Heading of(Lane first) {
            Traffic traffic = first.recording().setup().traffic();
            long requests = first.summary().fate().requests();
            Message counts = Message.list(List.of(
                    Message.of("chart.lanes.requests", Numbers.compact((double) requests), requests),
                    Message.of("chart.lanes.clients", Numbers.compact(traffic.clients()), traffic.clients())));
            // Users who wait for replies send at a different pace under each policy.
            Message bars = Message.of(
                    traffic.closedLoopSources().isEmpty() ? "chart.lanes.bars" : "chart.lanes.barsOfFirstLane",
                    Durations.label(first.trace().binNanos()));
            return new Heading(
                    Message.of(traffic.reacts() ? "chart.lanes.demand" : "chart.lanes.offered"), List.of(counts, bars));
        }

        @Override
        public void draw(Pen pen, Box box) {
            Box at = box.inset(0, 0, 0, LaneHead.INDENT);
            pen.text(title.text(), at.x(), at.y() + 19, pen.bold(13));
            for (int i = 0; i < lines.size(); i++) {
                pen.textWithin(at.width(), lines.get(i).text(), at.x(), at.y() + 33 + 13 * i, pen.small());
            }
        }
    }

    @Override
    public void draw(Pen pen, Box box) {
        Box plot = LanePlot.timeBox(box).inset(10, 0, 8, 0);
        Band band = new Band(pen, plot, trace.view(), trace.most(Trace.Bin::firstAttempts));
        band.baseline();
        for (Trace.Bin bin : trace.bins()) {
            if (bin.firstAttempts() > 0) {
                double height = Math.max(1, plot.height() * bin.firstAttempts() / band.top());
                pen.fill(band.bar(trace, bin, 0, height), pen.palette().offered());
            }
        }
        band.tickTop();
    }

    /** Draws what stands to the right of the plot: the mark of each outcome, with its name. */
    public static void drawLegend(Pen pen, Box box) {
        boolean narrow = LaneTotals.isNarrow(box);
        List<String> keys = List.of("chart.lanes.allowed", "chart.lanes.delayed", "chart.lanes.rejected");
        for (Outcome outcome : Outcome.values()) {
            double y = box.centerY() + 14 * (outcome.ordinal() - 1);
            pen.mark(outcome, box.x() + (narrow ? 4 : 7), y, 3.2);
            String name = Pen.words(keys.get(outcome.ordinal()));
            pen.text(name, box.x() + (narrow ? 11 : 16), y + 4, pen.muted(narrow ? 10 : 11));
        }
    }
}
