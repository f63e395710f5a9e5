package dev.ratelab.chart.lane;

import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.analysis.Viewport;
import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.analysis.trace.Lane;
import dev.ratelab.analysis.trace.LaneData;
import dev.ratelab.analysis.trace.PlayheadState;
import dev.ratelab.chart.Box;
import dev.ratelab.chart.Charts;
import dev.ratelab.chart.Drawing;
import dev.ratelab.chart.Figure;
import dev.ratelab.chart.Palette;
import dev.ratelab.chart.Pen;
import dev.ratelab.chart.PlotFrame;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.Simulation;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** All the lanes as one figure, for a slide or a report. */
public final class LanesFigure {
    public static final int WIDTH = 1280;
    public static final int OFFERED_HEIGHT = 54;
    public static final int AXIS_HEIGHT = 20;

    private static final int TITLE_HEIGHT = 44;
    private static final int NAME_HEIGHT = 22;
    private static final int GAP = 8;
    private static final int SIDE = 16;
    private static final int LEAST_BAND = 38;
    private static final int MOST_BAND = 90;

    private final List<Lane> lanes;
    private final List<LaneHead> heads;
    private final long nanos;
    private final int width;

    /** @param atNanos the time at which the mechanisms are pictured. The default is the peak of the first lane */
    public LanesFigure(List<Lane> lanes, OptionalLong atNanos, int width, Progress progress) {
        if (lanes.isEmpty()) {
            throw InputException.of("chart.problems.allHidden");
        }
        this.width = width;
        this.lanes = lanes;
        nanos = atNanos.orElse(lanes.get(0).fullest().nanos());
        heads = ParallelTasks.map(lanes, progress, (lane, task) -> {
            PlayheadState state = new PlayheadState(lane.recording().checkpoints());
            return LaneHead.of(
                    lane.summary(),
                    state.at(nanos, Simulation.ALL, lane.focus(), task).mechanism());
        });
    }

    /** How many columns the lanes should be traced in, for a figure of this width. */
    public static int columns(int width) {
        return (int)
                LanePlot.timeBox(plotBox(new Box(0, 0, width - 2 * SIDE, 0))).width();
    }

    /** Runs the scenario, and draws its lanes over its whole length. */
    public static LanesFigure run(Scenario scenario, Traffic traffic, Progress progress) {
        return new LanesFigure(
                Lane.all(scenario, traffic, columns(WIDTH), progress), OptionalLong.empty(), WIDTH, progress);
    }

    public List<Summary> summaries() {
        return lanes.stream().map(Lane::summary).toList();
    }

    /** The lanes under a title, filling a 16:9 slide as nearly as their number allows. */
    public Figure titled(String title) {
        int fixed = TITLE_HEIGHT
                + OFFERED_HEIGHT
                + heads.size() * (NAME_HEIGHT + GAP)
                + AXIS_HEIGHT
                + GAP
                + lanes.stream().mapToInt(LanesFigure::labelsHeight).sum();
        int bands = lanes.stream().mapToInt(LanesFigure::bands).sum();
        int slide = width * 9 / 16;
        int bandHeight = Math.max(LEAST_BAND, Math.min(MOST_BAND, (slide - fixed) / bands));
        int height = fixed + bands * bandHeight;
        return new Figure(
                (pen, page) -> draw(pen, page, title, bandHeight),
                width,
                slide - height < bands ? Math.max(slide, height) : height);
    }

    /** An svg element for a report. It does not repeat the scenario's name, which the report has as its title. */
    public String inReport(boolean dark) {
        return Charts.svg(titled(Message.of("chart.lanes.reportTitle").text()), dark ? Palette.DARK : Palette.LIGHT);
    }

    private static int bands(LaneData lane) {
        return Math.max(3, new LanePlot(lane).bands());
    }

    private static int labelsHeight(LaneData lane) {
        return (int) new LanePlot(lane).labelsHeight();
    }

    private void draw(Pen pen, Box page, String title, int bandHeight) {
        Box box = page.inset(0, SIDE, 0, SIDE);
        Pen.Type type = new Pen.Type(18, true, pen.palette().text());
        pen.text(type.fit(title, box.width()), box.x() + 2, box.y() + 30, type);

        Box row = new Box(box.x(), box.y() + TITLE_HEIGHT, box.width(), OFFERED_HEIGHT);
        pen.card(row);
        drawRow(
                pen,
                row,
                DemandPlot.Heading.of(lanes.get(0)),
                new DemandPlot(lanes.get(0).trace()),
                DemandPlot::drawLegend);
        for (int i = 0; i < lanes.size(); i++) {
            Lane lane = lanes.get(i);
            int height = NAME_HEIGHT + labelsHeight(lane) + bands(lane) * bandHeight;
            row = new Box(row.x(), row.bottom() + GAP, row.width(), height);
            pen.card(row);
            drawName(pen, row.inset(0, LaneHead.INDENT, 0, LaneHead.INDENT), lane.summary());
            LaneTotals totals = new LaneTotals(lane, Optional.empty());
            drawRow(pen, row.inset(NAME_HEIGHT, 0, 0, 0), heads.get(i), new LanePlot(lane), totals);
        }
        drawAxis(pen, new Box(row.x(), row.bottom() + 2, row.width(), AXIS_HEIGHT));
    }

    /** A figure has no cards beside it, so each lane states its own settings. */
    private static void drawName(Pen pen, Box box, Summary summary) {
        String name = pen.heading().fitName(summary.name(), box.width() * 0.7);
        double left = box.x() + pen.heading().width(name) + 10;
        String settings = LaneNotice.settings(summary.policy());
        Pen.Type caption = PlotFrame.caption(pen);
        pen.text(name, box.x(), box.y() + 19, pen.heading());
        pen.text(caption.fit(settings, box.right() - left), left, box.y() + 19, caption);
    }

    private void drawAxis(Pen pen, Box row) {
        Viewport view = lanes.get(0).trace().view();
        new TimeAxis(view).draw(pen, plotBox(row));
        Pen.Type type = new Pen.Type(11, false, pen.palette().playhead());
        Message text = Message.of("chart.lanes.picturedAt", Durations.clock(nanos, Durations.MILLISECOND));
        pen.text(text.text(), row.x() + LaneHead.INDENT, row.y() + 16, type);
        double x = LanePlot.timeBox(plotBox(row)).across(view.fraction(nanos));
        pen.fill(Pen.circle(x, row.y() - 2, 3.5), type.color());
    }

    private static Box plotBox(Box row) {
        return row.inset(0, LaneTotals.WIDTH, 0, LaneHead.WIDTH);
    }

    private static void drawRow(Pen pen, Box row, Drawing left, Drawing middle, Drawing right) {
        left.draw(pen, row.withWidth(LaneHead.WIDTH));
        middle.draw(pen, plotBox(row));
        right.draw(pen, row.inset(0, 0, 0, row.width() - LaneTotals.WIDTH));
    }
}
