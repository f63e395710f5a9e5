package dev.ratelab.gui.lanes;

import dev.ratelab.chart.lane.LaneHead;
import dev.ratelab.chart.lane.LanePlot;
import dev.ratelab.chart.lane.LaneTotals;
import dev.ratelab.gui.appearance.Appearance;
import dev.ratelab.gui.controls.ChartPane;
import dev.ratelab.gui.controls.Ui;
import java.util.ArrayList;
import java.util.List;
import javafx.scene.Node;
import javafx.scene.layout.Pane;
import javafx.scene.shape.Rectangle;

/** One row on the time axis: a heading, a plot, and figures. The part of the plot after the playhead is behind a veil. */
class Track extends Pane {
    /** The veil is made of narrow strips, so that a frame repaints only the strip under the playhead. */
    private static final int VEIL_STRIPS = 24;

    /** In a narrower track the figures give up their words to leave room for the plot. */
    private static final double ROOMY_WIDTH = 640;

    final ChartPane head, plot, side;
    final Appearance look;
    private final List<Rectangle> veil = new ArrayList<>();
    private final Rectangle range, cursor, playhead;

    /** Past the end until a playhead is set, so that nothing is veiled. */
    private double playheadFraction = 2;

    Track(Appearance look) {
        this.look = look;
        head = new ChartPane(look);
        plot = Ui.styled(new ChartPane(look), "plot");
        side = new ChartPane(look);
        getChildren().addAll(head, plot, side);
        for (int i = 0; i < VEIL_STRIPS; i++) {
            veil.add(addRectangle("veil", 0));
        }
        range = addRectangle("time-range", 0);
        cursor = addRectangle("time-cursor", 1);
        playhead = addRectangle("playhead", 2);
        getStyleClass().add("time-track");
    }

    private Rectangle addRectangle(String styleClass, double width) {
        Rectangle rectangle = Ui.styled(new Rectangle(width, 0), styleClass);
        rectangle.setVisible(false);
        addOverlay(rectangle);
        return rectangle;
    }

    final void addOverlay(Node node) {
        node.setManaged(false);
        node.setMouseTransparent(true);
        getChildren().add(node);
    }

    @Override
    protected void layoutChildren() {
        double left = snapSizeX(LaneHead.WIDTH * look.scale());
        boolean narrow = getWidth() / look.scale() < ROOMY_WIDTH;
        double right = snapSizeX((narrow ? LaneTotals.NARROW_WIDTH : LaneTotals.WIDTH) * look.scale());
        head.resizeRelocate(0, headTop(), left, getHeight() - headTop());
        plot.resizeRelocate(left, 0, Math.max(0, getWidth() - left - right), getHeight());
        side.resizeRelocate(getWidth() - right, 0, right, getHeight());
        List.of(playhead, cursor, range).forEach(line -> line.setHeight(getHeight()));
        setPlayhead(playheadFraction);
    }

    double headTop() {
        return 0;
    }

    /** How many columns the plot has for time. */
    final int columns() {
        return (int) LanePlot.timeBox(plot.box()).width();
    }

    /** The x within this track of a point along the viewport, from 0 to 1. */
    final double x(double fraction) {
        return plot.getLayoutX() + LanePlot.timeBox(plot.box()).across(fraction) * look.scale();
    }

    /** The point along the viewport, from 0 to 1, of an x within the plot. */
    final double fractionAt(double plotX) {
        return Math.max(0, Math.min(1, (plot.getLayoutX() + plotX - x(0)) / (x(1) - x(0))));
    }

    /** Sets the height in the units of a drawing, which grow with the text. */
    final void setHeightInUnits(double height) {
        setMinHeight(Math.ceil(height * look.scale()));
        setPrefHeight(getMinHeight());
    }

    final void setPlayhead(double fraction) {
        playheadFraction = fraction;
        double x = Math.rint(x(Math.max(0, Math.min(1, fraction))));
        playhead.setVisible(fraction >= 0 && fraction <= 1);
        playhead.setX(x - 1);
        double left = x(0) - 4;
        double width = plot.getLayoutX() + plot.getWidth() - left;
        for (int i = 0; i < VEIL_STRIPS; i++) {
            Rectangle strip = veil.get(i);
            double from = Math.max(fraction <= 0 ? 0 : x, Math.rint(left + width * i / VEIL_STRIPS));
            double to = Math.rint(left + width * (i + 1) / VEIL_STRIPS);
            strip.setVisible(fraction < 1 && to > from);
            if (strip.isVisible()) {
                strip.setX(from);
                strip.setY(1);
                strip.setWidth(to - from);
                strip.setHeight(getHeight() - 2);
            }
        }
    }

    /** Shows the pointer's line, or hides it for a point outside the viewport. */
    final void setCursor(double fraction) {
        cursor.setVisible(fraction >= 0 && fraction <= 1);
        cursor.setX(Math.rint(x(fraction)));
    }

    final void setRange(double from, double to) {
        range.setVisible(to > from);
        range.setX(x(from));
        range.setWidth(x(to) - x(from));
    }
}
