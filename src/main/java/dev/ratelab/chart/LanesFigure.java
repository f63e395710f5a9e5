package dev.ratelab.chart;

import dev.ratelab.analysis.Lane;
import dev.ratelab.analysis.LaneData;
import dev.ratelab.analysis.PlayheadState;
import dev.ratelab.analysis.Summary;
import dev.ratelab.analysis.Viewport;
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

    private final Lane first;
    private final List<LaneHead> heads;
    private final long nanos;
    private final int width;

    /** @param atNanos when the mechanisms are pictured; without it, when the first lane's key has been served most */
    public LanesFigure(List<Lane> lanes, OptionalLong atNanos, int width, Progress progress) {
        if (lanes.isEmpty()) {
            throw new InputException("there is nothing to draw, because every policy is hidden");
        }
        this.width = width;
        first = lanes.get(0);
        nanos = atNanos.orElse(first.trace().served().maxNanos());
        heads = lanes.parallelStream()
                .map(lane -> new LaneHead(
                        lane,
                        new PlayheadState(lane.recording().checkpoints())
                                .at(nanos, Simulation.ALL, lane.focus(), progress)
                                .mechanism()))
                .toList();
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

    /** The same, under the scenario's name. */
    public static Figure of(Scenario scenario, Traffic traffic, Progress progress) {
        return run(scenario, traffic, progress).titled(scenario.name());
    }

    public List<Summary> summaries() {
        return heads.stream().map(head -> head.lane().summary()).toList();
    }

    /** The lanes under a title, filling a 16:9 slide as nearly as their number allows. */
    public Figure titled(String title) {
        int fixed = TITLE_HEIGHT + OFFERED_HEIGHT + heads.size() * (NAME_HEIGHT + GAP) + AXIS_HEIGHT + GAP;
        int bands = heads.stream().mapToInt(head -> bands(head.lane())).sum();
        int slide = width * 9 / 16;
        int bandHeight = Math.max(LEAST_BAND, Math.min(MOST_BAND, (slide - fixed) / bands));
        int height = fixed + bands * bandHeight;
        return new Figure(
                (pen, page) -> draw(pen, page, title, bandHeight),
                width,
                slide - height < bands ? Math.max(slide, height) : height);
    }

    /** An svg element for a report, which has the scenario's name at its head already. */
    public String inReport(boolean dark) {
        return Charts.svg(titled("Over time"), dark ? Palette.DARK : Palette.LIGHT);
    }

    private static int bands(LaneData lane) {
        return Math.max(3, new LanePlot(lane).bands());
    }

    private void draw(Pen pen, Box page, String title, int bandHeight) {
        Box box = page.inset(0, SIDE, 0, SIDE);
        Pen.Type type = new Pen.Type(18, true, pen.palette().text());
        pen.text(type.fit(title, box.width()), box.x() + 2, box.y() + 30, type, Pen.Align.LEFT);
        OfferedPlot offered = new OfferedPlot(first);
        Box row = new Box(box.x(), box.y() + TITLE_HEIGHT, box.width(), OFFERED_HEIGHT);
        pen.card(row);
        drawRow(pen, row, offered.heading(), offered, OfferedPlot.legend());
        for (LaneHead head : heads) {
            row = new Box(row.x(), row.bottom() + GAP, row.width(), NAME_HEIGHT + bands(head.lane()) * bandHeight);
            pen.card(row);
            drawName(
                    pen,
                    row.inset(0, LaneHead.INDENT, 0, LaneHead.INDENT),
                    head.lane().summary());
            drawRow(
                    pen,
                    row.inset(NAME_HEIGHT, 0, 0, 0),
                    head,
                    new LanePlot(head.lane()),
                    new LaneTotals(head.lane(), Optional.empty()));
        }
        drawAxis(pen, new Box(row.x(), row.bottom() + 2, row.width(), AXIS_HEIGHT));
    }

    /** A figure has no cards beside it, so each lane states its own settings. */
    private static void drawName(Pen pen, Box box, Summary summary) {
        String name = pen.heading().fitName(summary.name(), box.width() * 0.7);
        double left = box.x() + pen.heading().width(name) + 10;
        String settings = LaneNotice.settings(summary.policy());
        Pen.Type caption = PlotFrame.caption(pen);
        pen.text(name, box.x(), box.y() + 19, pen.heading(), Pen.Align.LEFT);
        pen.text(caption.fit(settings, box.right() - left), left, box.y() + 19, caption, Pen.Align.LEFT);
    }

    private void drawAxis(Pen pen, Box row) {
        Viewport view = first.trace().view();
        new TimeAxis(view).draw(pen, plotBox(row));
        Pen.Type type = new Pen.Type(11, false, pen.palette().playhead());
        pen.text(
                "pictured at " + Durations.clock(nanos, Durations.MILLISECOND),
                row.x() + LaneHead.INDENT,
                row.y() + 16,
                type,
                Pen.Align.LEFT);
        pen.fill(
                Pen.circle(LanePlot.timeBox(plotBox(row)).across(view.fraction(nanos)), row.y() - 2, 3.5),
                type.color());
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
