package dev.ratelab.chart;

import dev.ratelab.text.Message;
import java.awt.Color;
import java.awt.geom.Line2D;
import java.awt.geom.Point2D;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** A row of symbols and what they stand for, which wraps to the width that it is given. */
final class Legend {
    static final int LINE_HEIGHT = 17;

    private static final int SYMBOL = 22;

    /** Draws a symbol around a point. */
    interface Symbol {
        void draw(Pen pen, double x, double y);
    }

    private final Map<String, Symbol> entries = new LinkedHashMap<>();

    Legend add(Message text, Symbol symbol) {
        entries.put(text.text(), symbol);
        return this;
    }

    Legend line(Message text, Color color) {
        return add(text, (pen, x, y) -> pen.line(x - 7, y, x + 7, y, color, 2.2));
    }

    Legend dashes(Message text, Color color) {
        return add(text, (pen, x, y) -> pen.dashed(new Line2D.Double(x - 7, y, x + 7, y), color));
    }

    /** Draws along the bottom of the box, and returns what is left above. */
    Box drawBelow(Pen pen, Box box) {
        Pen.Type type = new Pen.Type(11, false, pen.palette().text());
        Map<String, Point2D> places = new LinkedHashMap<>();
        double x = 0;
        int lines = 1;
        for (String text : entries.keySet()) {
            double width = SYMBOL + type.width(text);
            if (x > 0 && x + width > box.width()) {
                x = 0;
                lines++;
            }
            places.put(text, new Point2D.Double(box.x() + x, lines * LINE_HEIGHT));
            x += width + 14;
        }
        double top = box.bottom() - lines * LINE_HEIGHT;
        places.forEach((text, at) -> {
            Objects.requireNonNull(entries.get(text)).draw(pen, at.getX() + 8, top + at.getY() - 8);
            pen.text(type.fit(text, box.width() - SYMBOL), at.getX() + SYMBOL, top + at.getY() - 4, type);
        });
        return box.withHeight(top - box.y() - 4);
    }
}
