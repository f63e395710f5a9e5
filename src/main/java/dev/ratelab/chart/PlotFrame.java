package dev.ratelab.chart;

import dev.ratelab.analysis.Viewport;
import dev.ratelab.text.Message;
import java.awt.Color;
import java.awt.geom.Path2D;
import java.util.function.DoubleFunction;
import java.util.function.IntToDoubleFunction;

/** The area of a plot of one quantity against another, both from zero, with its grid and labels. */
record PlotFrame(Box area, double mostX, double mostY) {
    static PlotFrame in(Box box, double mostX, double mostY) {
        return new PlotFrame(box.inset(6, 14, 34, 50), mostX > 0 ? mostX : 1, mostY > 0 ? mostY : 1);
    }

    /** Draws a title at the top of the box, and returns what is left below. */
    static Box drawTitle(Pen pen, Box box, Message title) {
        pen.textWithin(box.width(), title.text(), box.x(), box.y() + 14, pen.bold(14));
        return box.inset(24, 0, 0, 0);
    }

    double x(double value) {
        return area.across(value / mostX);
    }

    double y(double value) {
        return area.up(value / mostY);
    }

    /** The smallest of 1, 2 and 5 times a power of ten that is no less than this. */
    static double roundStep(double least) {
        double power = Math.pow(10, Math.floor(Math.log10(least)));
        return power * (power >= least ? 1 : 2 * power >= least ? 2 : 5 * power >= least ? 5 : 10);
    }

    /** A step that divides an axis of time into no more than this many. */
    static double timeStep(double mostNanos, double steps) {
        return (double) new Viewport(0, (long) mostNanos, (int) Math.max(1, steps)).roundStepNanos(1);
    }

    /** A round step for the level axis that leaves room for the labels. */
    double stepX() {
        return roundStep(mostX * 60 / Math.max(60, area.width()));
    }

    void drawX(Pen pen, double step, DoubleFunction<String> label, Message title) {
        for (int i = 0; i * step <= mostX; i++) {
            tickBelow(pen, area, x(i * step), label.apply(i * step));
        }
        pen.text(title.text(), area.centerX(), area.bottom() + 29, pen.muted(11), Pen.Align.CENTER);
    }

    static void tickBelow(Pen pen, Box area, double x, String label) {
        pen.upright(x, area.bottom(), 4);
        pen.text(label, x, area.bottom() + 15, pen.small(), Pen.Align.CENTER);
    }

    void drawY(Pen pen, double step, DoubleFunction<String> label) {
        Palette palette = pen.palette();
        for (int i = 0; i * step <= mostY; i++) {
            Box line = new Box(area.x(), Math.floor(y(i * step)), area.width(), 1);
            pen.fill(line, i == 0 ? palette.muted() : palette.tint(palette.border(), 0.6));
            pen.text(label.apply(i * step), area.x() - 6, y(i * step) + 4, pen.small(), Pen.Align.RIGHT);
        }
    }

    void dashesAt(Pen pen, double value, Color color) {
        pen.dashes(x(value), area.y(), x(value), area.bottom(), color);
    }

    /** A line through points of the two quantities. */
    Path2D line(int points, IntToDoubleFunction xs, IntToDoubleFunction ys) {
        Path2D path = points == 0 ? new Path2D.Double() : Pen.path(x(xs.applyAsDouble(0)), y(ys.applyAsDouble(0)));
        for (int i = 1; i < points; i++) {
            path.lineTo(x(xs.applyAsDouble(i)), y(ys.applyAsDouble(i)));
        }
        return path;
    }

    /** Writes beside a point, on whichever side has room. */
    void note(Pen pen, String text, double x, double baseline, Pen.Type type) {
        double width = type.width(text);
        double left = x + 8 + width <= area.right() ? x + 8 : Math.max(area.x() + 3, x - 8 - width);
        pen.label(text, left, Math.max(area.y() + type.size(), baseline), type);
    }
}
