package dev.ratelab.chart;

import dev.ratelab.analysis.tune.search.SettingsGrid;
import dev.ratelab.analysis.tune.search.Solution;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.ParameterRange;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.field.Spec;
import dev.ratelab.text.Message;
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
 * Draws a study's map: a colour for each setting, an outline around those that meet the goals, and marks on a few. With
 * one parameter it is a row of bars.
 */
public record HeatMap(SettingsGrid grid, Measure colour, Map<Pin, Spec<Algorithm>> pins) implements Drawing {
    private static final int SHADES = 48;

    /** Shares are shaded on a logarithmic scale, because most goals lie within the lowest percent. */
    private static final double STRETCH = 100;

    /** A setting that is marked. */
    public enum Pin {
        OPTIMUM("chart.tune.optimum"),
        RECOMMENDED("chart.tune.recommended"),
        PRESENT("chart.tune.present");

        private final String labelKey;

        Pin(String labelKey) {
            this.labelKey = labelKey;
        }

        void draw(Pen pen, double x, double y) {
            Palette palette = pen.palette();
            java.awt.Shape shape = switch (this) {
                case PRESENT -> Pen.circle(x, y, 6.5);
                case RECOMMENDED -> Pen.circle(x, y, 4.5);
                case OPTIMUM ->
                    AffineTransform.getRotateInstance(Math.PI / 4, x, y)
                            .createTransformedShape(new Rectangle2D.Double(x - 3.5, y - 3.5, 7, 7));
            };
            pen.stroke(shape, palette.card(), this == PRESENT ? 4.5 : 3);
            if (this == PRESENT) {
                pen.stroke(shape, palette.playhead(), 2.4);
            } else {
                pen.fill(shape, this == RECOMMENDED ? palette.allowed() : palette.text());
            }
        }
    }

    /** A cell's place on the map. */
    public record Place(int column, int row) {}

    public static HeatMap of(SettingsGrid grid, Measure colour, Spec<Algorithm> present, Optional<Solution> solution) {
        Map<Pin, Spec<Algorithm>> pins = new EnumMap<>(Map.of(Pin.PRESENT, present));
        solution.flatMap(Solution::feasible).ifPresent(found -> {
            pins.put(Pin.OPTIMUM, found.optimum().limiter());
            pins.put(Pin.RECOMMENDED, found.recommended().limiter());
        });
        return new HeatMap(grid, colour, pins);
    }

    public Optional<Place> placeAt(Box box, double x, double y) {
        return MapAxes.in(box, grid).placeAt(x, y);
    }

    /** Where a cell is in a drawing of this size. */
    public Box boxOf(Box box, Place place) {
        return MapAxes.in(box, grid).cell(place.column(), place.row());
    }

    @Override
    public void draw(Pen pen, Box box) {
        MapAxes axes = MapAxes.in(box, grid);
        Box area = axes.area();
        int columns = grid.columns();
        double[] values = new double[grid.size()];
        boolean[] meets = new boolean[grid.size()];
        for (int i = 0; i < values.length; i++) {
            Optional<Trial> trial = grid.covering(i % columns, i / columns);
            values[i] = trial.map(each -> each.value(colour)).orElse(Double.NaN);
            meets[i] = trial.filter(each -> each.meets(grid.study().goals())).isPresent();
        }
        double most = Arrays.stream(values).filter(value -> value > 0).max().orElse(1);
        TuneFigure.drawTitle(pen, box, grid.study().withSpan(colour, colour.title()));
        Legend legend = new Legend();
        pins.keySet().forEach(pin -> legend.add(Message.of(pin.labelKey).text(), pin::draw));
        if (grid.up().isPresent()) {
            drawCells(pen, axes, values, most);
            drawScale(pen, new Box(area.right() + 10, area.y(), 10, area.height()), most);
            drawOutline(pen, axes, meets);
            Color edge = pen.palette().allowed();
            String meetsGoals = Message.of("chart.tune.meetsGoals").text();
            legend.add(meetsGoals, (own, x, y) -> own.stroke(new Rectangle2D.Double(x - 6, y - 4, 12, 8), edge, 2));
            drawCurve(pen, axes, legend);
        } else {
            drawBars(pen, axes, values, meets, most, legend);
        }
        axes.draw(pen);
        pins.forEach((pin, limiter) -> positionOf(limiter).ifPresent(at -> {
            double y = grid.up().isPresent() ? axes.y(at.getY() + 0.5) : area.bottom() - 16 * (pin.ordinal() + 1);
            pin.draw(pen, axes.x(at.getX() + 0.5), y);
        }));
        legend.drawBelow(pen, box.inset(0, 0, 0, area.x() - box.x()));
    }

    private double depth(double value, double most) {
        return colour.isShare() ? Math.log1p(STRETCH * value / most) / Math.log1p(STRETCH) : value / most;
    }

    /** Zero is clearly paler than the smallest value above zero. */
    private static Color shade(Palette palette, double depth) {
        if (Double.isNaN(depth)) {
            return palette.border();
        }
        return palette.tint(palette.rejected(), depth == 0 ? 0.02 : 0.1 + 0.9 * Math.ceil(depth * SHADES) / SHADES);
    }

    private void drawCells(Pen pen, MapAxes axes, double[] values, double most) {
        Box area = axes.area();
        for (int row = 0; row < grid.rows(); row++) {
            int first = row * grid.columns();
            IntFunction<Color> shade = column -> shade(pen.palette(), Math.min(1, depth(values[first + column], most)));
            // Neighbouring cells of one shade are one rectangle. The rectangles overlap a little, so that no gap shows.
            for (int from = 0, to = 1; from < grid.columns(); to++) {
                if (to == grid.columns() || !shade.apply(to).equals(shade.apply(from))) {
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
                (column, row) -> axes.holds(column, row) && meets[row * grid.columns() + column];
        Path2D outline = new Path2D.Double();
        for (int row = 0; row <= grid.rows(); row++) {
            for (int column = 0; column <= grid.columns(); column++) {
                double x = axes.x(column);
                double y = axes.y(row);
                if (in.test(column, row) != in.test(column - 1, row)) {
                    outline.append(new Line2D.Double(x, y, x, axes.y(row + 1)), false);
                }
                if (in.test(column, row) != in.test(column, row - 1)) {
                    outline.append(new Line2D.Double(x, y, axes.x(column + 1), y), false);
                }
            }
        }
        pen.stroke(outline, pen.palette().allowed(), 2.2);
    }

    private void drawCurve(Pen pen, MapAxes axes, Legend legend) {
        ParameterRange up = grid.up().orElseThrow();
        Path2D curve = new Path2D.Double();
        boolean joined = false;
        for (int column = 0; column < grid.columns(); column++) {
            OptionalLong least = grid.leastCapacity(column);
            if (least.isEmpty()) {
                continue;
            }
            double row = up.position(Long.toString(least.getAsLong()));
            boolean inside = row >= 0 && row < grid.rows();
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
                    Message.of("chart.tune.rejectsNothing", up.param().name()).text(),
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
        legend.add(
                Message.of("chart.tune.meetsGoals").text(),
                (own, x, y) -> own.fill(new Box(x - 5, y - 5, 10, 10), palette.allowed()));
        double goal = grid.study().goals().most(colour);
        if (goal <= most) {
            PlotFrame.dashed(pen, frame.line(2, i -> i, i -> goal), palette.text(), 1.5);
            legend.dashes(Message.of("chart.tune.goal").text(), palette.text());
        }
    }

    /** The cell that is nearest to the present setting, unless that lies outside the map. */
    public Optional<Place> presentPlace() {
        return Optional.ofNullable(pins.get(Pin.PRESENT))
                .flatMap(this::positionOf)
                .map(at -> new Place((int) Math.round(at.getX()), (int) Math.round(at.getY())));
    }

    /** Where a setting lies on the map, in cells with fractions, unless it lies outside. */
    private Optional<Point2D> positionOf(Spec<Algorithm> limiter) {
        ToDoubleFunction<ParameterRange> position =
                range -> range.valueIn(limiter).isEmpty() ? -1 : range.position(range.valueIn(limiter));
        double column = position.applyAsDouble(grid.across());
        double row = grid.up().map(position::applyAsDouble).orElse(0.0);
        return column >= 0 && column < grid.columns() && row >= 0 && row < grid.rows()
                ? Optional.of(new Point2D.Double(column, row))
                : Optional.empty();
    }
}
