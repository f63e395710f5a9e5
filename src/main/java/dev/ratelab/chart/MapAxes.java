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
record MapAxes(SettingsGrid grid, Box area) {
    static MapAxes in(Box box, SettingsGrid grid) {
        return new MapAxes(grid, box.inset(28, 66, 36 + 2 * Legend.LINE_HEIGHT, 58));
    }

    /** The left edge of a column. A fraction gives a point inside it. */
    double x(double column) {
        return Math.rint(area.across(column / grid.columns()));
    }

    /** The lower edge of a row. A fraction gives a point inside it. */
    double y(double row) {
        return Math.rint(area.up(row / grid.rows()));
    }

    boolean holds(double column, double row) {
        return column >= 0 && column < grid.columns() && row >= 0 && row < grid.rows();
    }

    Box cell(int column, int row) {
        return new Box(x(column), y(row + 1), x(column + 1) - x(column), y(row) - y(row + 1));
    }

    Optional<HeatMap.Place> placeAt(double x, double y) {
        int column = (int) Math.floor((x - area.x()) / area.width() * grid.columns());
        int row = (int) Math.floor((area.bottom() - y) / area.height() * grid.rows());
        return Optional.of(new HeatMap.Place(column, row)).filter(unused -> holds(column, row));
    }

    void draw(Pen pen) {
        drawColumns(pen);
        grid.up().ifPresent(range -> drawRows(pen, range));
    }

    /**
     * The lowest rank is labelled first: powers of ten, then twos and fives, then the values with the fewest digits.
     */
    private static int labelRank(String value) {
        String digits = value.replaceAll("/.*|[^1-9]", "");
        return digits.equals("1") ? 0 : digits.matches("[25]") ? 1 : 1 + digits.length();
    }

    /** Chooses the values that get a label, so that the labels are at least {@code gap} cells apart. */
    private static IntList labelled(ParameterRange range, double gap) {
        IntList chosen = new IntArrayList();
        IntStream.range(0, range.shown().size())
                .filter(i -> range.round().size() < 4
                        || range.round().contains(range.shown().get(i)))
                .boxed()
                .sorted(Comparator.comparingInt(i -> labelRank(range.shown().get(i))))
                .forEachOrdered(i -> {
                    if (chosen.intStream().allMatch(other -> Math.abs(other - i) >= gap)) {
                        chosen.add(i.intValue());
                    }
                });
        return chosen;
    }

    private void drawColumns(Pen pen) {
        ParameterRange range = grid.across();
        double widest =
                range.shown().stream().mapToDouble(pen.small()::width).max().orElseThrow();
        labelled(range, (widest + 12) * grid.columns() / area.width()).forEach((int column) -> {
            pen.fill(
                    new Box(x(column + 0.5), area.bottom(), 1, 4), pen.palette().muted());
            pen.text(range.shown().get(column), x(column + 0.5), area.bottom() + 15, pen.small(), Pen.Align.CENTER);
        });
        pen.text(range.param().name(), area.centerX(), area.bottom() + 30, pen.body(), Pen.Align.CENTER);
    }

    private void drawRows(Pen pen, ParameterRange range) {
        labelled(range, 30 * grid.rows() / area.height()).forEach((int row) -> {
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
