package dev.ratelab.chart.lane;

import dev.ratelab.chart.Box;
import dev.ratelab.chart.Pen;
import java.awt.Color;
import java.awt.Shape;
import java.awt.geom.Line2D;
import java.awt.geom.PathIterator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Places a band's captions: in the row above it if there is one, or else where they hide least of its lines. */
final class Captions {
    private static final double STEP = 8;

    private record Caption(String text, Pen.Type type, double wantedX) {}

    private final Band band;
    private final boolean rowAbove;
    private final List<Caption> captions = new ArrayList<>();
    private final List<Line2D> segments = new ArrayList<>();

    /** The lines are those that the captions should not cover. */
    Captions(Band band, boolean rowAbove, Shape... lines) {
        this.band = band;
        this.rowAbove = rowAbove;
        for (int i = 0; i < lines.length && !rowAbove; i++) {
            addSegments(lines[i].getPathIterator(null));
        }
    }

    private void addSegments(PathIterator path) {
        for (double[] point = new double[6]; !path.isDone(); path.next()) {
            double x = point[0];
            double y = point[1];
            if (path.currentSegment(point) == PathIterator.SEG_LINETO) {
                segments.add(new Line2D.Double(x, y, point[0], point[1]));
            }
        }
    }

    Captions add(String text, Color color) {
        return add(text, new Pen.Type(10, false, color), band.box().x() + 3);
    }

    Captions add(String text, Pen.Type type, double wantedX) {
        captions.add(new Caption(type.fit(text, band.box().width() - 6), type, wantedX));
        return this;
    }

    void draw() {
        Box box = band.box();
        List<Double> inside = List.of(box.y() - 3, box.bottom() - 12.5, box.centerY() - 6);
        List<Double> tops = rowAbove ? List.of(box.y() - 13) : inside;
        List<Box> taken = new ArrayList<>();
        for (Caption caption : captions) {
            double width = caption.type.width(caption.text);
            double lastX = box.right() - width;
            Stream<Double> along = Stream.iterate(box.x() + 3, x -> x <= lastX, x -> x + STEP);
            Optional<Box> best = Stream.concat(Stream.of(Math.min(caption.wantedX, lastX)), along)
                    .flatMap(x -> tops.stream().map(top -> new Box(x, top, width, 11)))
                    .filter(at -> taken.stream()
                            .allMatch(old -> at.x() >= old.right() + STEP || old.x() >= at.right() + STEP))
                    .map(at -> Map.entry(at, hidden(at) + Math.abs(at.x() - caption.wantedX) / box.width() * 20))
                    .min(Map.Entry.comparingByValue())
                    .map(Map.Entry::getKey);
            best.ifPresent(taken::add);
            best.ifPresent(at -> band.pen().label(caption.text, at.x(), at.y() + 9.5, caption.type));
        }
    }

    /** About how many pixels of the lines a caption in this place would cover. */
    private double hidden(Box place) {
        double left = place.x() - 2;
        double right = place.right() + 2;
        double length = 0;
        for (Line2D segment : segments) {
            double overlap = Math.min(segment.getX2(), right) - Math.max(segment.getX1(), left);
            if (overlap >= 0 && segment.intersects(left, place.y(), place.width() + 4, place.height())) {
                length += overlap + 3 * Math.min(place.height(), Math.abs(segment.getY2() - segment.getY1()));
            }
        }
        return length;
    }
}
