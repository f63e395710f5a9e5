package dev.ratelab.chart;

/** A picture that can be drawn at any size: in the window, into a PNG or as SVG. */
@FunctionalInterface
public interface Drawing {
    Drawing BLANK = (pen, box) -> {};

    void draw(Pen pen, Box box);
}
