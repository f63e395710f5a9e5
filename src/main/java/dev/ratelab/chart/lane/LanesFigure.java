package dev.ratelab.chart.lane;

import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.analysis.Viewport;
import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.analysis.trace.Lane;
import dev.ratelab.analysis.trace.PlayheadState;
import dev.ratelab.chart.Box;
import dev.ratelab.chart.Charts;
import dev.ratelab.chart.Drawing;
import dev.ratelab.chart.Figure;
import dev.ratelab.chart.Palette;
import dev.ratelab.chart.Pen;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.Simulation;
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
        InputException.check(!lanes.isEmpty(), "chart.problems.allHidden");
        this.width = width;
        this.lanes = lanes;
        nanos = atNanos.orElse(lanes.get(0).fullest().nanos());
        heads = ParallelTasks.map(lanes, progress, (lane, task) -> {
            PlayheadState state = new PlayheadState(lane.recording().checkpoints());
            PlayheadState.Still still = state.at(nanos, Simulation.ALL, lane.focus(), task);
            return LaneHead.of(lane.summary(), still.mechanism());
        });
    }

    /** How many columns the lanes should be traced in, for a figure of this width. */
    public static int columns(int width) {
        Box row = new Box(0, 0, width - 2 * SIDE, 0);
        return (int) LanePlot.timeBox(plotBox(row)).width();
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
        int frame = TITLE_HEIGHT + OFFERED_HEIGHT + AXIS_HEIGHT + GAP;
        int fixed =
                frame + lanes.stream().mapToInt(lane -> GAP + height(lane, 0)).sum();
        int bands = lanes.stream().mapToInt(LanesFigure::bands).sum();
        int slide = width * 9 / 16;
        int bandHeight = Math.max(LEAST_BAND, Math.min(MOST_BAND, (slide - fixed) / bands));
        int needed = fixed + bands * bandHeight;
        int height = slide - needed < bands ? Math.max(slide, needed) : needed;
        return new Figure((pen, page) -> draw(pen, title, bandHeight), width, height);
    }

    /** An svg element for a report. It does not repeat the scenario's name, which the report has as its title. */
    public String inReport(boolean dark) {
        return Charts.svg(titled(Pen.words("chart.lanes.reportTitle")), dark ? Palette.DARK : Palette.LIGHT);
    }

    private static int bands(Lane lane) {
        return Math.max(3, new LanePlot(lane).bands());
    }

    private static int height(Lane lane, int bandHeight) {
        return NAME_HEIGHT + (int) new LanePlot(lane).labelsHeight() + bands(lane) * bandHeight;
    }

    private void draw(Pen pen, String title, int bandHeight) {
        pen.pageTitle(title, width);
        Lane first = lanes.get(0);
        Box row = pen.card(new Box(SIDE, TITLE_HEIGHT, width - 2 * SIDE, OFFERED_HEIGHT));
        drawRow(pen, row, DemandPlot.Heading.of(first), new DemandPlot(first.trace()), DemandPlot::drawLegend);
        for (int i = 0; i < lanes.size(); i++) {
            Lane lane = lanes.get(i);
            row = pen.card(row.below(GAP, height(lane, bandHeight)));
            drawName(pen, row.inset(0, LaneHead.INDENT, 0, LaneHead.INDENT), lane.summary());
            LaneTotals totals = new LaneTotals(lane, Optional.empty());
            drawRow(pen, row.inset(NAME_HEIGHT, 0, 0, 0), heads.get(i), new LanePlot(lane), totals);
        }
        drawAxis(pen, row.below(2, AXIS_HEIGHT), first.trace().view());
    }

    /** A figure has no cards beside it, so each lane states its own settings. */
    private static void drawName(Pen pen, Box box, Summary summary) {
        String name = pen.bold(13).fitName(summary.name(), box.width() * 0.7);
        double left = box.x() + pen.bold(13).width(name) + 10;
        pen.text(name, box.x(), box.y() + 19, pen.bold(13));
        pen.textWithin(box.right() - left, LaneNotice.settings(summary.policy()), left, box.y() + 19, pen.muted(11));
    }

    private void drawAxis(Pen pen, Box row, Viewport view) {
        new TimeAxis(view).draw(pen, plotBox(row));
        Pen.Type type = new Pen.Type(11, false, pen.palette().playhead());
        String text = Pen.words("chart.lanes.picturedAt", Durations.clock(nanos, Durations.MILLISECOND));
        pen.text(text, row.x() + LaneHead.INDENT, row.y() + 16, type);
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
