package dev.ratelab.chart;

import dev.ratelab.analysis.Cursor;
import dev.ratelab.analysis.Lane;
import dev.ratelab.analysis.Plotted;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.Simulation;
import dev.ratelab.traffic.Traffic;
import java.util.List;
import java.util.Optional;

/** All the lanes as one figure, for a slide or a report. */
public final class LanesFigure {
    public static final int WIDTH = 1280;

    /** How many columns the lanes should be traced in. */
    public static final int COLUMNS = 900;

    public static final int OFFERED_HEIGHT = 54;
    public static final int AXIS_HEIGHT = 20;
    private static final int TITLE_HEIGHT = 44;
    private static final int GAP = 8;
    private static final int BAND_HEIGHT = 48;

    private LanesFigure() {}

    /** The lanes with their mechanisms as they stand when the first lane's focused key has been served most. */
    public static Figure of(String title, List<Lane> lanes, Progress progress) {
        if (lanes.isEmpty()) {
            throw new InputException("there is nothing to draw, because every policy is hidden");
        }
        long nanos = lanes.get(0).trace().served().maxNanos();
        List<LaneHead> heads = lanes.parallelStream()
                .map(lane -> new LaneHead(
                        lane,
                        new Cursor(lane.recording().checkpoints())
                                .at(nanos, Simulation.ALL, lane.focus(), progress)
                                .mechanism()))
                .toList();
        int height = TITLE_HEIGHT
                + OFFERED_HEIGHT
                + lanes.stream().mapToInt(lane -> height(lane) + GAP).sum()
                + AXIS_HEIGHT
                + 2 * GAP;
        return new Figure(
                (pen, box) -> draw(pen, box.inset(0, 16, 0, 16), title, lanes.get(0), heads, nanos), WIDTH, height);
    }

    /** Runs the scenario, and draws its lanes over its whole length. */
    public static Figure of(Scenario scenario, Traffic traffic, Progress progress) {
        return of(scenario.name(), Lane.all(scenario, traffic, COLUMNS, progress), progress);
    }

    private static int height(Plotted lane) {
        return Math.max(3, new LanePlot(lane).bands()) * BAND_HEIGHT;
    }

    private static void draw(Pen pen, Box box, String title, Lane first, List<LaneHead> heads, long nanos) {
        Pen.Type type = new Pen.Type(18, true, pen.palette().text());
        pen.text(type.fit(title, box.width() - 220), box.x() + 2, box.y() + 30, type, Pen.Align.LEFT);
        pen.text(
                "pictures at " + Durations.clock(nanos, Durations.MILLISECOND),
                box.right(),
                box.y() + 30,
                pen.small(),
                Pen.Align.RIGHT);
        OfferedPlot offered = new OfferedPlot(first);
        Box row = new Box(box.x(), box.y() + TITLE_HEIGHT, box.width(), OFFERED_HEIGHT);
        drawRow(pen, row, offered.heading(), offered, OfferedPlot.legend());
        for (LaneHead head : heads) {
            row = new Box(row.x(), row.bottom() + GAP, row.width(), height(head.lane()));
            drawRow(pen, row, head, new LanePlot(head.lane()), new LaneTotals(head.lane(), Optional.empty()));
        }
        new TimeAxis(heads.get(0).lane().trace().view())
                .draw(pen, plotBox(new Box(row.x(), row.bottom() + 2, row.width(), AXIS_HEIGHT)));
    }

    private static Box plotBox(Box row) {
        return row.inset(0, LaneTotals.WIDTH, 0, LaneHead.WIDTH);
    }

    private static void drawRow(Pen pen, Box row, Drawing left, Drawing middle, Drawing right) {
        pen.card(row);
        left.draw(pen, row.withWidth(LaneHead.WIDTH));
        middle.draw(pen, plotBox(row));
        right.draw(pen, row.inset(0, 0, 0, row.width() - LaneTotals.WIDTH));
    }
}
