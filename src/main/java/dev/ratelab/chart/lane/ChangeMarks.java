package dev.ratelab.chart.lane;

import dev.ratelab.analysis.trace.ChangeMarker;
import dev.ratelab.analysis.trace.LaneData;
import dev.ratelab.chart.Box;
import dev.ratelab.chart.Pen;
import java.awt.geom.Path2D;
import java.util.List;

/** Marks each change with a flag, a label in a row above the plot, and a line down through the plot. */
record ChangeMarks(List<ChangeMarker> changes) {
    private static final double ROW_HEIGHT = 13;
    private static final double FLAG_WIDTH = 6;

    /** A label that is cut shorter than this would say nothing. */
    private static final double NARROWEST_LABEL = 24;

    /** The changes of a lane that its viewport shows. */
    static ChangeMarks of(LaneData lane) {
        return new ChangeMarks(lane.changes().stream()
                .filter(change -> lane.trace().view().contains(change.nanos()))
                .toList());
    }

    /** The room that the labels need above the plot. */
    double height() {
        return changes.isEmpty() ? 0 : ROW_HEIGHT;
    }

    /** The band covers the row of labels and the plot below it. */
    void draw(Band band) {
        Pen pen = band.pen();
        Box box = band.box();
        Pen.Type type = new Pen.Type(10, true, pen.palette().text());
        double freeFromX = box.x();
        for (int i = 0; i < changes.size(); i++) {
            double x = Math.floor(band.x(changes.get(i).nanos()));
            pen.fill(new Box(x, box.y(), 1, box.height()), pen.palette().muted());
            Path2D flag = new Path2D.Double();
            flag.moveTo(x, box.y());
            flag.lineTo(x + FLAG_WIDTH, box.y() + 4);
            flag.lineTo(x, box.y() + 8);
            pen.fill(flag, type.color());

            // A label stands to the right of its flag, unless it does not fit there and the left has more room.
            String label = changes.get(i).label().text();
            double right =
                    (i + 1 < changes.size() ? band.x(changes.get(i + 1).nanos()) : box.right()) - x - 2 * FLAG_WIDTH;
            double left = x - freeFromX - FLAG_WIDTH;
            boolean onRight = type.width(label) <= right || right >= left;
            String text = Math.max(left, right) < NARROWEST_LABEL ? "" : type.fit(label, onRight ? right : left);
            pen.text(
                    text,
                    onRight ? x + FLAG_WIDTH + 3 : x - 3,
                    box.y() + 8,
                    type,
                    onRight ? Pen.Align.LEFT : Pen.Align.RIGHT);
            freeFromX = x + 2 * FLAG_WIDTH + (onRight ? type.width(text) : 0);
        }
    }
}
