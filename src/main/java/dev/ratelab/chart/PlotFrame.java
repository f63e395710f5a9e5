package dev.ratelab.chart;

import dev.ratelab.analysis.Viewport;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.geom.Path2D;
import java.util.function.DoubleFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;

/** The area of a plot of one quantity against another, both from zero, with its grid and labels. */
public record PlotFrame(Box area, double mostX, double mostY) {
    private static final double LEFT = 50;
    private static final double BELOW = 34;

    static PlotFrame in(Box box, double mostX, double mostY) {
        return new PlotFrame(box.inset(6, 14, BELOW, LEFT), mostX > 0 ? mostX : 1, mostY > 0 ? mostY : 1);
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
        return DoubleStream.of(1, 2, 5, 10)
                .map(lead -> lead * power)
                .filter(step -> step >= least)
                .findFirst()
                .orElse(10 * power);
    }

    /** A step for an axis of time that has no more than this many. */
    static double timeStep(double mostNanos, double steps) {
        return (double) new Viewport(0, (long) mostNanos, (int) Math.max(1, steps)).roundStepNanos(1);
    }

    void drawX(Pen pen, double step, DoubleFunction<String> label, String title) {
        for (int i = 0; i * step <= mostX; i++) {
            pen.fill(
                    new Box(Math.floor(x(i * step)), area.bottom(), 1, 4),
                    pen.palette().muted());
            pen.text(label.apply(i * step), x(i * step), area.bottom() + 15, pen.small(), Pen.Align.CENTER);
        }
        pen.text(title, area.centerX(), area.bottom() + 29, caption(pen), Pen.Align.CENTER);
    }

    void drawY(Pen pen, double step, DoubleFunction<String> label) {
        for (int i = 0; i * step <= mostY; i++) {
            pen.fill(
                    new Box(area.x(), Math.floor(y(i * step)), area.width(), 1),
                    i == 0
                            ? pen.palette().muted()
                            : pen.palette().tint(pen.palette().border(), 0.6));
            pen.text(label.apply(i * step), area.x() - 6, y(i * step) + 4, pen.small(), Pen.Align.RIGHT);
        }
    }

    public static Pen.Type caption(Pen pen) {
        return new Pen.Type(11, false, pen.palette().muted());
    }

    /** A line through points of the two quantities. */
    Path2D line(int points, IntToDoubleFunction xs, IntToDoubleFunction ys) {
        Path2D path = new Path2D.Double();
        for (int i = 0; i < points; i++) {
            if (i == 0) {
                path.moveTo(x(xs.applyAsDouble(i)), y(ys.applyAsDouble(i)));
            } else {
                path.lineTo(x(xs.applyAsDouble(i)), y(ys.applyAsDouble(i)));
            }
        }
        return path;
    }

    /** Writes beside a point, on whichever side has room. */
    void note(Pen pen, String text, double x, double baseline, Pen.Type type) {
        double width = type.width(text);
        pen.label(
                text,
                x + 8 + width <= area.right() ? x + 8 : Math.max(area.x() + 3, x - 8 - width),
                Math.max(area.y() + type.size(), baseline),
                type);
    }

    static void dashed(Pen pen, java.awt.Shape shape, Color color, double width) {
        pen.graphics().setColor(color);
        pen.graphics()
                .setStroke(new BasicStroke(
                        (float) width, BasicStroke.CAP_BUTT, BasicStroke.JOIN_ROUND, 10, new float[] {5, 4}, 0));
        pen.graphics().draw(shape);
    }
}
