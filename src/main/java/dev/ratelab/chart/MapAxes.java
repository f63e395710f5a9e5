package dev.ratelab.chart;

import dev.ratelab.analysis.tune.search.SettingsGrid;
import dev.ratelab.analysis.tune.study.ParameterRange;
import dev.ratelab.model.Numbers;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.awt.geom.AffineTransform;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** The axes of a {@link HeatMap}: where each cell lies in the plot's area, and the labels along its edges. */
record MapAxes(SettingsGrid map, Box area) {
    static MapAxes in(Box box, SettingsGrid map) {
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
        map.up().ifPresent(range -> drawRows(pen, range));
    }

    /** Powers of ten label an axis best, then twos and fives, then any single digit. */
    private static int awkwardness(String value) {
        String digits = value.replaceAll("/.*|[^1-9]", "");
        return digits.equals("1") ? 0 : digits.matches("[25]") ? 1 : 1 + digits.length();
    }

    /** The shown values that get a label, round ones first, no nearer each other than this many cells. */
    private static IntList labelled(ParameterRange range, double gap) {
        IntList chosen = new IntArrayList();
        IntStream.range(0, range.shown().size())
                .filter(i -> range.round().size() < 4
                        || range.round().contains(range.shown().get(i)))
                .boxed()
                .sorted(Comparator.comparingInt(i -> awkwardness(range.shown().get(i))))
                .forEachOrdered(i -> {
                    if (chosen.intStream().allMatch(other -> Math.abs(other - i) >= gap)) {
                        chosen.add(i.intValue());
                    }
                });
        return chosen;
    }

    private void drawColumns(Pen pen) {
        ParameterRange range = map.across();
        double widest =
                range.shown().stream().mapToDouble(pen.small()::width).max().orElseThrow();
        labelled(range, (widest + 12) * map.columns() / area.width()).forEach((int column) -> {
            pen.fill(
                    new Box(x(column + 0.5), area.bottom(), 1, 4), pen.palette().muted());
            pen.text(range.shown().get(column), x(column + 0.5), area.bottom() + 15, pen.small(), Pen.Align.CENTER);
        });
        pen.text(range.param().name(), area.centerX(), area.bottom() + 30, pen.body(), Pen.Align.CENTER);
    }

    private void drawRows(Pen pen, ParameterRange range) {
        labelled(range, 30 * map.rows() / area.height()).forEach((int row) -> {
            pen.fill(new Box(area.x() - 4, y(row + 0.5), 4, 1), pen.palette().muted());
            String text = range.shown().get(row);
            pen.text(
                    text.matches("\\d{5,}") ? Numbers.compact(Double.parseDouble(text)) : text,
                    area.x() - 7,
                    y(row + 0.5) + 4,
                    pen.small(),
                    Pen.Align.RIGHT);
        });
        AffineTransform upright = pen.graphics().getTransform();
        pen.graphics().rotate(-Math.PI / 2, area.x() - 47, area.centerY());
        pen.text(range.param().name(), area.x() - 47, area.centerY(), pen.body(), Pen.Align.CENTER);
        pen.graphics().setTransform(upright);
    }
}
