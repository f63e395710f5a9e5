package dev.ratelab.chart.lane;

import dev.ratelab.chart.Box;
import dev.ratelab.chart.Pen;
import dev.ratelab.text.Message;
import java.awt.Color;
import java.awt.geom.Line2D;
import java.awt.geom.PathIterator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Places the captions of one band. They go in the row above the band if there is one. Otherwise each goes where it hides the
 * least of the plotted lines.
 */
final class Captions {
    private static final double STEP = 8;

    private record Caption(String text, Pen.Type type, double wantedX) {}

    private final Band band;
    private final boolean rowAbove;
    private final List<Caption> captions = new ArrayList<>();
    private final List<Box> taken = new ArrayList<>();
    private final List<java.awt.Shape> lines = new ArrayList<>();

    Captions(Band band, boolean rowAbove) {
        this.band = band;
        this.rowAbove = rowAbove;
    }

    Captions add(Message text, Color color) {
        return add(text.text(), new Pen.Type(10, false, color), band.box().x() + 3);
    }

    Captions add(String text, Pen.Type type, double wantedX) {
        captions.add(new Caption(type.fit(text, band.box().width() - 6), type, wantedX));
        return this;
    }

    /** Adds a line that the captions should not cover. */
    Captions avoid(java.awt.Shape line) {
        lines.add(line);
        return this;
    }

    void draw() {
        Box box = band.box();
        List<Double> tops =
                rowAbove ? List.of(box.y() - 13) : List.of(box.y() - 3, box.bottom() - 12.5, box.centerY() - 6);
        List<Line2D> segments = rowAbove
                ? List.of()
                : lines.stream().flatMap(Captions::segments).toList();
        for (Caption caption : captions) {
            double width = caption.type().width(caption.text());
            double lastX = box.right() - width;
            Stream<Double> xs = Stream.concat(
                    Stream.of(Math.min(caption.wantedX(), lastX)),
                    Stream.iterate(box.x() + 3, x -> x <= lastX, x -> x + STEP));
            xs.flatMap(x -> tops.stream().map(top -> new Box(x, top, width, 11)))
                    .filter(place -> taken.stream()
                            .noneMatch(other -> place.x() < other.right() + STEP && other.x() < place.right() + STEP))
                    .map(place -> Map.entry(
                            place,
                            hidden(segments, place) + Math.abs(place.x() - caption.wantedX()) / box.width() * 20))
                    .min(Map.Entry.comparingByValue())
                    .map(Map.Entry::getKey)
                    .ifPresent(place -> {
                        taken.add(place);
                        band.pen().label(caption.text(), place.x(), place.y() + 9.5, caption.type());
                    });
        }
    }

    /** About how many pixels of the lines a caption in this place would cover. */
    private static double hidden(List<Line2D> segments, Box place) {
        double length = 0;
        for (Line2D segment : segments) {
            if (segment.getX2() >= place.x() - 2
                    && segment.getX1() <= place.right() + 2
                    && segment.intersects(place.x() - 2, place.y(), place.width() + 4, place.height())) {
                length += Math.min(segment.getX2(), place.right() + 2)
                        - Math.max(segment.getX1(), place.x() - 2)
                        + 3 * Math.min(place.height(), Math.abs(segment.getY2() - segment.getY1()));
            }
        }
        return length;
    }

    private static Stream<Line2D> segments(java.awt.Shape line) {
        Stream.Builder<Line2D> segments = Stream.builder();
        double[] from = new double[6];
        for (PathIterator path = line.getPathIterator(null); !path.isDone(); path.next()) {
            double x = from[0];
            double y = from[1];
            if (path.currentSegment(from) == PathIterator.SEG_LINETO) {
                segments.add(new Line2D.Double(x, y, from[0], from[1]));
            }
        }
        return segments.build();
    }
}
