package dev.ratelab.chart.lane;

import dev.ratelab.analysis.Viewport;
import dev.ratelab.analysis.trace.Series;
import dev.ratelab.analysis.trace.Trace;
import dev.ratelab.chart.Box;
import dev.ratelab.chart.Pen;
import dev.ratelab.model.Numbers;
import java.awt.Color;
import java.awt.geom.Line2D;
import java.awt.geom.Path2D;
import java.awt.geom.PathIterator;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** One strip of a lane: time across, and a quantity from zero up to {@code top}. */
public record Band(Pen pen, Box box, Viewport view, double top) {

    double x(long nanos) {
        return box.across(Math.max(0, Math.min(1, view.fraction(nanos))));
    }

    double y(double value) {
        return box.up(top <= 0 ? 0 : Math.min(1, value / top));
    }

    /** The series as a line. Where the series is below the floor, the line runs along the floor. */
    public Path2D line(Series series, double floor) {
        Path2D path = new Path2D.Float();
        for (int i = 0; i < series.size(); i++) {
            double x = x(series.nanos(i));
            double value = series.value(i);
            if (i == 0) {
                path.moveTo(x, y(Math.max(floor, value)));
                continue;
            }
            double previous = series.value(i - 1);
            if ((previous - floor) * (value - floor) < 0) {
                double previousX = x(series.nanos(i - 1));
                path.lineTo(previousX + (x - previousX) * (floor - previous) / (value - previous), y(floor));
            }
            path.lineTo(x, y(Math.max(floor, value)));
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
                double right = x(bin.fromNanos() + trace.binNanos());
                path.append(Pen.path(x(bin.fromNanos()), y(level), right, y(level)), joined);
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

    /** A dashed line in steps. Each level is given with the time from which it holds, and NaN is a gap. */
    void dashedSteps(NavigableMap<Long, Double> levels, Color color) {
        double previous = Double.NaN;
        for (Map.Entry<Long, Double> step : levels.entrySet()) {
            double level = step.getValue();
            double left = x(step.getKey());
            if (!Double.isNaN(level)) {
                long untilNanos = Objects.requireNonNullElse(levels.higherKey(step.getKey()), view.toNanos());
                pen.dashes(left, y(level), x(untilNanos), y(level), color);
            }
            if (!Double.isNaN(level + previous) && level != previous) {
                pen.dashes(left, y(previous), left, y(level), color);
            }
            previous = level;
        }
    }

    /** Labels these levels in the gutter. A level is left out if its label would touch that of an earlier one. */
    void ticks(Collection<Double> levels) {
        List<Double> drawn = new ArrayList<>();
        for (double level : levels) {
            boolean clear = drawn.stream().allMatch(other -> Math.abs(y(other) - y(level)) >= 9);
            if (clear && !Double.isNaN(level)) {
                tick(level, Numbers.compact(level));
                drawn.add(level);
            }
        }
    }

    void baseline() {
        Box line = new Box(box.x(), Math.round(box.bottom()), box.width(), 1);
        pen.fill(line, pen.palette().border());
    }

    /** A value's label in the gutter. */
    void tick(double value, String text) {
        pen.text(text, box.x() - 5, y(value) + 3.5, pen.small(), Pen.Align.RIGHT);
    }

    void tickTop() {
        tick(top, Numbers.compact(top));
    }

    /** The band's captions. They go in the row above it if there is one, or else where they hide least of its lines. */
    final class Captions {
        private static final double STEP = 8;

        private final boolean rowAbove;
        private final List<Line2D> segments = new ArrayList<>();
        private final List<Box> taken = new ArrayList<>();
        private final List<Runnable> labels = new ArrayList<>();

        Captions(boolean rowAbove, Path2D... lines) {
            this.rowAbove = rowAbove;
            double[] point = new double[6];
            for (int i = 0; i < lines.length && !rowAbove; i++) {
                for (PathIterator path = lines[i].getPathIterator(null); !path.isDone(); path.next()) {
                    double x = point[0];
                    double y = point[1];
                    if (path.currentSegment(point) == PathIterator.SEG_LINETO) {
                        segments.add(new Line2D.Double(x, y, point[0], point[1]));
                    }
                }
            }
        }

        Captions add(String text, Color color) {
            return add(text, new Pen.Type(10, false, color), box.x() + 3);
        }

        /** Places a caption as near to this x as the lines and the earlier captions allow, if there is room. */
        Captions add(String whole, Pen.Type type, double wantedX) {
            String text = type.fit(whole, box.width() - 6);
            double width = type.width(text);
            double lastX = box.right() - width;
            List<Double> inside = List.of(box.y() - 3, box.bottom() - 12.5, box.centerY() - 6);
            List<Double> tops = rowAbove ? List.of(box.y() - 13) : inside;
            Stream<Double> along = Stream.iterate(box.x() + 3, x -> x <= lastX, x -> x + STEP);
            Optional<Box> best = Stream.concat(Stream.of(Math.min(wantedX, lastX)), along)
                    .flatMap(x -> tops.stream().map(y -> new Box(x, y, width, 11)))
                    .filter(at -> taken.stream()
                            .allMatch(old -> at.x() >= old.right() + STEP || old.x() >= at.right() + STEP))
                    .map(at -> Map.entry(at, hidden(at) + Math.abs(at.x() - wantedX) / box.width() * 20))
                    .min(Map.Entry.comparingByValue())
                    .map(Map.Entry::getKey);
            best.ifPresent(taken::add);
            best.ifPresent(at -> labels.add(() -> pen.label(text, at.x(), at.y() + 9.5, type)));
            return this;
        }

        void draw() {
            labels.forEach(Runnable::run);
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
}
