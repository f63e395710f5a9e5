package dev.ratelab.chart;

import dev.ratelab.model.Outcome;
import dev.ratelab.model.Words;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Line2D;
import java.awt.geom.Path2D;
import java.awt.geom.Rectangle2D;
import java.awt.geom.RoundRectangle2D;
import java.util.List;

/** The few shapes and styles of text that figures are made of. It never clips, because clipping makes a canvas slow. */
public final class Pen {
    /** Which part of a text sits at its x. */
    public enum Align {
        LEFT,
        CENTER,
        RIGHT
    }

    /** A style of text. Sizes are whole, because the JavaFX bridge rounds them. */
    public record Type(int size, boolean bold, Color color) {
        public double width(String text) {
            return Typeface.runs(text, size, bold).stream()
                    .mapToDouble(Typeface.Run::width)
                    .sum();
        }

        /** The text, cut short with an ellipsis if it is wider than this. */
        public String fit(String text, double mostWidth) {
            String whole = Words.printable(text);
            if (width(whole) <= mostWidth) {
                return whole;
            }
            int end = whole.offsetByCodePoints(
                    0, Math.min(whole.codePointCount(0, whole.length()), (int) Math.max(0, mostWidth / 2)));
            while (end > 0 && width(whole.substring(0, end) + "…") > mostWidth) {
                end = whole.offsetByCodePoints(end, -1);
            }
            return whole.substring(0, end).stripTrailing() + "…";
        }

        /** The same for a name, which loses its middle, since names often differ only at the end. */
        public String fitName(String name, double mostWidth) {
            String whole = Words.printable(name);
            if (width(whole) <= mostWidth) {
                return whole;
            }
            int from = whole.length();
            while (from > 0 && width(whole.substring(whole.offsetByCodePoints(from, -1))) <= mostWidth / 2) {
                from = whole.offsetByCodePoints(from, -1);
            }
            String end = whole.substring(from).stripLeading();
            return fit(whole, mostWidth - width(end)) + end;
        }
    }

    private final Graphics2D graphics;
    private final Palette palette;

    public Pen(Graphics2D graphics, Palette palette) {
        this.graphics = graphics;
        this.palette = palette;
    }

    public Palette palette() {
        return palette;
    }

    /** For drawing that the pen has no method for, such as rotated text. */
    public Graphics2D graphics() {
        return graphics;
    }

    /** Axis labels and captions. */
    public Type small() {
        return new Type(10, false, palette.muted());
    }

    public Type body() {
        return new Type(12, false, palette.text());
    }

    public Type heading() {
        return new Type(13, true, palette.text());
    }

    /** Draws text on a baseline, from its left end. */
    public void text(String text, double x, double baseline, Type type) {
        text(text, x, baseline, type, Align.LEFT);
    }

    /** Draws text on a baseline. */
    public void text(String text, double x, double baseline, Type type, Align align) {

        graphics.setColor(type.color());
        double left = align == Align.LEFT ? x : x - type.width(text) / (align == Align.CENTER ? 2 : 1);
        List<Typeface.Run> runs = Typeface.runs(text, type.size(), type.bold());
        for (Typeface.Run run : runs) {
            graphics.setFont(run.font());
            graphics.drawString(run.text(), (float) left, (float) baseline);
            left += runs.size() > 1 ? run.width() : 0;
        }
    }

    /** Draws text from its left end on a patch of the card, so that it stays readable over lines. */
    public void label(String text, double x, double baseline, Type type) {
        fill(new Box(x - 2, baseline - type.size() + 1, type.width(text) + 4, type.size() + 1.5), palette.card());
        text(text, x, baseline, type, Align.LEFT);
    }

    public void fill(Box box, Color color) {
        fill(new Rectangle2D.Double(box.x(), box.y(), box.width(), box.height()), color);
    }

    public void fill(java.awt.Shape shape, Color color) {
        graphics.setColor(color);
        graphics.fill(shape);
    }

    public void stroke(java.awt.Shape shape, Color color, double width) {
        graphics.setColor(color);
        graphics.setStroke(new BasicStroke((float) width, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND));
        graphics.draw(shape);
    }

    public void line(double x1, double y1, double x2, double y2, Color color, double width) {
        stroke(new Line2D.Double(x1, y1, x2, y2), color, width);
    }

    /** A one-pixel dashed line that is level or upright. */
    public void dashes(double x1, double y1, double x2, double y2, Color color) {
        graphics.setColor(color);
        graphics.setStroke(new BasicStroke(1, BasicStroke.CAP_BUTT, BasicStroke.JOIN_MITER, 10, new float[] {3, 3}, 0));
        graphics.draw(new Line2D.Double(
                Math.floor(x1) + 0.5, Math.floor(y1) + 0.5, Math.floor(x2) + 0.5, Math.floor(y2) + 0.5));
    }

    public static java.awt.Shape rounded(Box box, double radius) {
        return new RoundRectangle2D.Double(box.x(), box.y(), box.width(), box.height(), 2 * radius, 2 * radius);
    }

    public static java.awt.Shape circle(double x, double y, double radius) {
        return new Ellipse2D.Double(x - radius, y - radius, 2 * radius, 2 * radius);
    }

    /** A card with its border. */
    public void card(Box box) {
        fill(rounded(box, 8), palette.card());
        stroke(rounded(box, 8), palette.border(), 1);
    }

    /** An outcome's mark: a dot, a triangle or a cross, so that shape tells them apart as well as colour. */
    public void mark(Outcome outcome, double x, double y, double radius) {
        Path2D path = new Path2D.Double();
        switch (outcome) {
            case ALLOWED -> fill(circle(x, y, radius), palette.allowed());
            case DELAYED -> {
                path.moveTo(x, y - 1.1 * radius);
                path.lineTo(x + 1.1 * radius, y + radius);
                path.lineTo(x - 1.1 * radius, y + radius);
                path.closePath();
                fill(path, palette.delayed());
            }
            case REJECTED -> {
                double arm = 0.8 * radius;
                path.append(new Line2D.Double(x - arm, y - arm, x + arm, y + arm), false);
                path.append(new Line2D.Double(x - arm, y + arm, x + arm, y - arm), false);
                stroke(path, palette.rejected(), 0.55 * radius);
            }
        }
    }
}
