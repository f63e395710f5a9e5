package dev.ratelab.chart;

import dev.ratelab.analysis.tune.search.SettingsGrid;
import dev.ratelab.analysis.tune.search.Solution;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.ParameterRange;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Spec;
import java.awt.Color;
import java.awt.geom.AffineTransform;
import java.awt.geom.Line2D;
import java.awt.geom.Path2D;
import java.awt.geom.Point2D;
import java.awt.geom.Rectangle2D;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiPredicate;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/**
 * A study's map: a colour for each setting, the outline of those that meet the goals, and the settings of note. With
 * one parameter it is a row of bars.
 */
public record HeatMap(SettingsGrid map, Measure colour, Map<Pin, Spec<Algorithm>> pins) implements Drawing {
    private static final int SHADES = 48;

    /** Shares are shaded on a scale that stretches the lowest percent, where decisions are made. */
    private static final double STRETCH = 100;

    /** A setting that is marked. */
    public enum Pin {
        OPTIMUM("exact optimum"),
        ADVICE("recommended"),
        PRESENT("present");

        private final String label;

        Pin(String label) {
            this.label = label;
        }

        void draw(Pen pen, double x, double y) {
            Palette palette = pen.palette();
            java.awt.Shape shape = switch (this) {
                case PRESENT -> Pen.circle(x, y, 6.5);
                case ADVICE -> Pen.circle(x, y, 4.5);
                case OPTIMUM ->
                    AffineTransform.getRotateInstance(Math.PI / 4, x, y)
                            .createTransformedShape(new Rectangle2D.Double(x - 3.5, y - 3.5, 7, 7));
            };
            pen.stroke(shape, palette.card(), this == PRESENT ? 4.5 : 3);
            if (this == PRESENT) {
                pen.stroke(shape, palette.playhead(), 2.4);
            } else {
                pen.fill(shape, this == ADVICE ? palette.allowed() : palette.text());
            }
        }
    }

    /** A cell's place on the map. */
    public record Place(int column, int row) {}

    public static HeatMap of(SettingsGrid map, Measure colour, Spec<Algorithm> present, Optional<Solution> answer) {
        Map<Pin, Spec<Algorithm>> pins = new EnumMap<>(Map.of(Pin.PRESENT, present));
        if (answer.orElse(null) instanceof Solution.Feasible met) {
            pins.put(Pin.OPTIMUM, met.best().limiter());
            pins.put(Pin.ADVICE, met.recommended().limiter());
        }
        return new HeatMap(map, colour, pins);
    }

    public Optional<Place> placeAt(Box box, double x, double y) {
        return MapAxes.in(box, map).placeAt(x, y);
    }

    /** Where a cell is in a drawing of this size. */
    public Box boxOf(Box box, Place place) {
        return MapAxes.in(box, map).cell(place.column(), place.row());
    }

    @Override
    public void draw(Pen pen, Box box) {
        MapAxes axes = MapAxes.in(box, map);
        Box area = axes.area();
        int columns = map.columns();
        double[] values = new double[map.size()];
        boolean[] meets = new boolean[map.size()];
        for (int i = 0; i < values.length; i++) {
            Optional<Trial> trial = map.covering(i % columns, i / columns);
            values[i] = trial.map(each -> each.value(colour)).orElse(Double.NaN);
            meets[i] = trial.filter(map.study().goals()::metBy).isPresent();
        }
        double most = Arrays.stream(values).filter(value -> value > 0).max().orElse(1);
        String title = map.study().label(colour);
        pen.text(
                Character.toUpperCase(title.charAt(0)) + title.substring(1),
                box.x(),
                box.y() + 14,
                new Pen.Type(14, true, pen.palette().text()),
                Pen.Align.LEFT);
        Legend legend = new Legend();
        pins.keySet().forEach(pin -> legend.add(pin.label, pin::draw));
        if (map.up().isPresent()) {
            drawCells(pen, axes, values, most);
            drawScale(pen, new Box(area.right() + 10, area.y(), 10, area.height()), most);
            drawOutline(pen, axes, meets);
            legend.add(
                    "meets the goals",
                    (own, x, y) -> own.stroke(
                            new Rectangle2D.Double(x - 6, y - 4, 12, 8),
                            own.palette().allowed(),
                            2));
            drawCurve(pen, axes, legend);
        } else {
            drawBars(pen, axes, values, meets, most, legend);
        }
        axes.draw(pen);
        pins.forEach((pin, limiter) -> drawPin(pen, axes, pin, limiter));
        legend.drawBelow(pen, box.inset(0, 0, 0, area.x() - box.x()));
    }

    private double depth(double value, double most) {
        return colour.isShare() ? Math.log1p(STRETCH * value / most) / Math.log1p(STRETCH) : value / most;
    }

    /** Nothing at all stays paler than the least of something. */
    private static Color shade(Palette palette, double depth) {
        if (Double.isNaN(depth)) {
            return palette.border();
        }
        return palette.tint(palette.rejected(), depth == 0 ? 0.02 : 0.1 + 0.9 * Math.ceil(depth * SHADES) / SHADES);
    }

    private void drawCells(Pen pen, MapAxes axes, double[] values, double most) {
        Box area = axes.area();
        for (int row = 0; row < map.rows(); row++) {
            int first = row * map.columns();
            IntFunction<Color> shade = column -> shade(pen.palette(), Math.min(1, depth(values[first + column], most)));
            // A run of one shade is one rectangle, and each reaches under the next so that no seam shows.
            for (int from = 0, to = 1; from < map.columns(); to++) {
                if (to == map.columns() || !shade.apply(to).equals(shade.apply(from))) {
                    Box cell = axes.cell(from, row);
                    pen.fill(cell.withWidth(axes.x(to) - cell.x()).inset(-0.6, -0.6, 0, 0), shade.apply(from));
                    from = to;
                }
            }
        }
        pen.stroke(
                new Rectangle2D.Double(area.x(), area.y(), area.width(), area.height()),
                pen.palette().border(),
                1);
    }

    private void drawScale(Pen pen, Box bar, double most) {
        for (int i = SHADES; i > 0; i--) {
            pen.fill(bar.filledTo((double) i / SHADES), shade(pen.palette(), (double) i / SHADES));
        }
        double step = PlotFrame.roundStep(Math.max(1, most / 6));
        DoubleStream ticks = colour.isShare()
                ? DoubleStream.of(0, 0.0001, 0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)
                : DoubleStream.iterate(0, value -> value <= most, value -> value + step);
        double lastY = Double.POSITIVE_INFINITY;
        for (double value : DoubleStream.concat(ticks, DoubleStream.of(most)).toArray()) {
            double y = bar.up(depth(value, most));
            if (value == most ? lastY > y : value < most && lastY - y > 14 && y - bar.y() > 14) {
                pen.text(format(value), bar.right() + 5, y + 4, pen.small(), Pen.Align.LEFT);
                lastY = y;
            }
        }
    }

    private String format(double value) {
        return colour.isShare() || colour.isTime() ? colour.format(value) : Numbers.compact(value);
    }

    private void drawOutline(Pen pen, MapAxes axes, boolean[] meets) {
        BiPredicate<Integer, Integer> in =
                (column, row) -> axes.holds(column, row) && meets[row * map.columns() + column];
        Path2D outline = new Path2D.Double();
        for (int row = 0; row <= map.rows(); row++) {
            for (int column = 0; column <= map.columns(); column++) {
                if (in.test(column, row) != in.test(column - 1, row)) {
                    outline.append(
                            new Line2D.Double(axes.x(column), axes.y(row), axes.x(column), axes.y(row + 1)), false);
                }
                if (in.test(column, row) != in.test(column, row - 1)) {
                    outline.append(
                            new Line2D.Double(axes.x(column), axes.y(row), axes.x(column + 1), axes.y(row)), false);
                }
            }
        }
        pen.stroke(outline, pen.palette().allowed(), 2.2);
    }

    private void drawCurve(Pen pen, MapAxes axes, Legend legend) {
        ParameterRange up = map.up().orElseThrow();
        Path2D curve = new Path2D.Double();
        boolean joined = false;
        for (int column = 0; column < map.columns(); column++) {
            OptionalLong least = map.leastAmount(column);
            if (least.isEmpty()) {
                continue;
            }
            double row = up.position(Long.toString(least.getAsLong()));
            boolean inside = row >= 0 && row < map.rows();
            if (inside && joined) {
                curve.lineTo(axes.x(column + 0.5), axes.y(row + 0.5));
            } else if (inside) {
                curve.moveTo(axes.x(column + 0.5), axes.y(row + 0.5));
            }
            joined = inside;
        }
        if (curve.getCurrentPoint() != null) {
            PlotFrame.dashed(pen, curve, pen.palette().text(), 1.5);
            legend.dashes(
                    "smallest " + up.param().name() + " that rejects nothing",
                    pen.palette().text());
        }
    }

    private void drawBars(Pen pen, MapAxes axes, double[] values, boolean[] meets, double most, Legend legend) {
        Palette palette = pen.palette();
        PlotFrame frame = new PlotFrame(axes.area(), 1, most);
        frame.drawY(pen, PlotFrame.roundStep(Math.max(colour.isShare() ? 0 : 1, most / 6)), this::format);
        for (int column = 0; column < values.length; column++) {
            if (!Double.isNaN(values[column])) {
                Box bar = axes.cell(column, 0).inset(0, 1, 0, 0);
                pen.fill(
                        bar.filledTo(Math.max(3 / bar.height(), values[column] / most)),
                        meets[column] ? palette.allowed() : palette.tint(palette.rejected(), 0.7));
            }
        }
        legend.add("meets the goals", (own, x, y) -> own.fill(new Box(x - 5, y - 5, 10, 10), palette.allowed()));
        double goal = map.study().goals().most(colour);
        if (goal <= most) {
            PlotFrame.dashed(pen, frame.line(2, i -> i, i -> goal), palette.text(), 1.5);
            legend.dashes("goal", palette.text());
        }
    }

    /** Where a setting lies on the map, in cells with fractions, unless it lies outside. */
    public Optional<Point2D> positionOf(Spec<Algorithm> limiter) {
        ToDoubleFunction<ParameterRange> position =
                range -> limiter.settings().text(range.param()).isEmpty()
                        ? -1
                        : range.position(limiter.settings().text(range.param()));
        double column = position.applyAsDouble(map.across());
        double row = map.up().map(position::applyAsDouble).orElse(0.0);
        return column >= 0 && column < map.columns() && row >= 0 && row < map.rows()
                ? Optional.of(new Point2D.Double(column, row))
                : Optional.empty();
    }

    private void drawPin(Pen pen, MapAxes axes, Pin pin, Spec<Algorithm> limiter) {
        positionOf(limiter)
                .ifPresent(at -> pin.draw(
                        pen,
                        axes.x(at.getX() + 0.5),
                        map.up().isPresent()
                                ? axes.y(at.getY() + 0.5)
                                : axes.area().bottom() - 16 * (pin.ordinal() + 1)));
    }
}
