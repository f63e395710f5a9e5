package dev.ratelab.chart;

import dev.ratelab.analysis.Series;
import dev.ratelab.analysis.Trace;
import dev.ratelab.analysis.Viewport;
import java.awt.Color;
import java.awt.geom.Line2D;
import java.awt.geom.Path2D;
import java.util.function.ToDoubleFunction;

/** One strip of a lane: time across, and a quantity from zero up to {@code top}. */
record Band(Pen pen, Box box, Viewport view, double top) {
    double x(long nanos) {
        return box.across(Math.max(0, Math.min(1, view.fraction(nanos))));
    }

    double y(double value) {
        return box.up(top <= 0 ? 0 : Math.min(1, value / top));
    }

    /** The series as a line, held at or above a floor. */
    Path2D line(Series series, double floor) {
        Path2D path = new Path2D.Float();
        for (int i = 0; i < series.size(); i++) {
            double x = x(series.nanos(i));
            double y = y(Math.max(floor, series.value(i)));
            if (i == 0) {
                path.moveTo(x, y);
            } else {
                path.lineTo(x, y);
            }
        }
        return path;
    }

    /** Fills between the series and a floor, wherever it is above that. */
    void fillAbove(Series series, double floor, Color color) {
        if (series.size() == 0) {
            return;
        }
        Path2D area = line(series, floor);
        // A live line covers only part of the viewport.
        area.lineTo(x(series.nanos(series.size() - 1)), y(floor));
        area.lineTo(x(series.nanos(0)), y(floor));
        area.closePath();
        pen.fill(area, color);
    }

    /** A level line across each bin, broken where a bin has no value (NaN). */
    Path2D steps(Trace trace, ToDoubleFunction<Trace.Bin> value) {
        Path2D path = new Path2D.Float();
        boolean joined = false;
        for (Trace.Bin bin : trace.bins()) {
            double level = value.applyAsDouble(bin);
            if (!Double.isNaN(level)) {
                path.append(
                        new Line2D.Double(
                                x(bin.fromNanos()), y(level), x(bin.fromNanos() + trace.binNanos()), y(level)),
                        joined);
            }
            joined = !Double.isNaN(level);
        }
        return path;
    }

    /** The column of one bin, between two heights in pixels. */
    Box bar(Trace trace, Trace.Bin bin, double fromHeight, double height) {
        double left = Math.round(x(bin.fromNanos()));
        double width = Math.round(x(bin.fromNanos() + trace.binNanos())) - left;
        return new Box(left, box.bottom() - fromHeight - height, Math.max(1, width - 1), height);
    }

    void baseline() {
        pen.fill(
                new Box(box.x(), Math.round(box.bottom()), box.width(), 1),
                pen.palette().border());
    }

    /** A value's label in the gutter. */
    void tick(double value, String text) {
        pen.text(text, box.x() - 5, y(value) + 3.5, pen.small(), Pen.Align.RIGHT);
    }
}
