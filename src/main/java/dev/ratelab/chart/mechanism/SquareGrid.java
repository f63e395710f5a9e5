package dev.ratelab.chart.mechanism;

import dev.ratelab.chart.Box;

/** A grid of equal squares in the middle of a box. They are as large as their number allows. */
record SquareGrid(Box box, int rows, int columns, double side) {
    /** More than this many are too small to count by eye. */
    static final int MOST = 30;

    static SquareGrid of(Box box, int count, double mostSide) {
        SquareGrid best = new SquareGrid(box, 1, count, 0);
        for (int rows = 1; rows <= count; rows++) {
            int columns = (count + rows - 1) / rows;
            double side = Math.min(mostSide, Math.min(box.width() / columns, box.height() / rows));
            // A full rectangle reads better than slightly larger squares with a ragged row.
            if (side * (count % rows == 0 ? 1.25 : 1) > best.side * (count % best.rows == 0 ? 1.25 : 1)) {
                best = new SquareGrid(box.atMost(side * columns, side * rows), rows, columns, side);
            }
        }
        return best;
    }

    Box cell(int row, int column) {
        return new Box(box.x() + column * side, box.y() + row * side, side, side);
    }
}
