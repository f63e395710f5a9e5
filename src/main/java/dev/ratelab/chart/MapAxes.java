package dev.ratelab.chart;

import dev.ratelab.analysis.tune.Landscape;
import dev.ratelab.analysis.tune.TunedParameter;
import dev.ratelab.model.Numbers;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.awt.geom.AffineTransform;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** The axes of a {@link HeatMap}: where each cell lies in the plot's area, and the labels along its edges. */
record MapAxes(Landscape map, Box area) {
    static MapAxes in(Box box, Landscape map) {
        return new MapAxes(map, box.inset(28, 66, 36 + 2 * Legend.LINE_HEIGHT, 58));
    }

    /** The left edge of a column; fractions reach into it. */
    double x(double column) {
        return Math.rint(area.across(column / map.columns()));
    }

    /** The lower edge of a row; fractions reach into it. */
    double y(double row) {
        return Math.rint(area.up(row / map.rows()));
    }

    boolean holds(double column, double row) {
        return column >= 0 && column < map.columns() && row >= 0 && row < map.rows();
    }

    Box cell(int column, int row) {
        return new Box(x(column), y(row + 1), x(column + 1) - x(column), y(row) - y(row + 1));
    }

    Optional<HeatMap.Place> placeAt(double x, double y) {
        int column = (int) Math.floor((x - area.x()) / area.width() * map.columns());
        int row = (int) Math.floor((area.bottom() - y) / area.height() * map.rows());
        return Optional.of(new HeatMap.Place(column, row)).filter(unused -> holds(column, row));
    }

    void draw(Pen pen) {
        drawColumns(pen);
        map.up().ifPresent(knob -> drawRows(pen, knob));
    }

    /** Powers of ten label an axis best, then twos and fives, then any single digit. */
    private static int awkwardness(String value) {
        String digits = value.replaceAll("/.*|[^1-9]", "");
        return digits.equals("1") ? 0 : digits.matches("[25]") ? 1 : 1 + digits.length();
    }

    /** The shown values that get a label, round ones first, no nearer each other than this many cells. */
    private static IntList labelled(TunedParameter knob, double gap) {
        IntList chosen = new IntArrayList();
        IntStream.range(0, knob.shown().size())
                .filter(i -> knob.round().size() < 4
                        || knob.round().contains(knob.shown().get(i)))
                .boxed()
                .sorted(Comparator.comparingInt(i -> awkwardness(knob.shown().get(i))))
                .forEachOrdered(i -> {
                    if (chosen.intStream().allMatch(other -> Math.abs(other - i) >= gap)) {
                        chosen.add(i.intValue());
                    }
                });
        return chosen;
    }

    private void drawColumns(Pen pen) {
        TunedParameter knob = map.across();
        double widest =
                knob.shown().stream().mapToDouble(pen.small()::width).max().orElseThrow();
        labelled(knob, (widest + 12) * map.columns() / area.width()).forEach((int column) -> {
            pen.fill(
                    new Box(x(column + 0.5), area.bottom(), 1, 4), pen.palette().muted());
            pen.text(knob.shown().get(column), x(column + 0.5), area.bottom() + 15, pen.small(), Pen.Align.CENTER);
        });
        pen.text(knob.param().name(), area.centerX(), area.bottom() + 30, pen.body(), Pen.Align.CENTER);
    }

    private void drawRows(Pen pen, TunedParameter knob) {
        labelled(knob, 30 * map.rows() / area.height()).forEach((int row) -> {
            pen.fill(new Box(area.x() - 4, y(row + 0.5), 4, 1), pen.palette().muted());
            String text = knob.shown().get(row);
            pen.text(
                    text.matches("\\d{5,}") ? Numbers.compact(Double.parseDouble(text)) : text,
                    area.x() - 7,
                    y(row + 0.5) + 4,
                    pen.small(),
                    Pen.Align.RIGHT);
        });
        AffineTransform upright = pen.graphics().getTransform();
        pen.graphics().rotate(-Math.PI / 2, area.x() - 47, area.centerY());
        pen.text(knob.param().name(), area.x() - 47, area.centerY(), pen.body(), Pen.Align.CENTER);
        pen.graphics().setTransform(upright);
    }
}
