package dev.ratelab.analysis;

import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;

/** A line reduced as it is added to: per pixel column, its first, lowest, highest and last points, so no spike is lost. */
public final class Series {
    private final long fromNanos;
    private final double columnNanos;
    private final LongArrayList nanos = new LongArrayList();
    private final DoubleArrayList values = new DoubleArrayList();
    private long column = -1;
    private int columnStart;
    private double max;
    private long maxNanos;

    Series(Viewport view) {
        fromNanos = view.fromNanos();
        columnNanos = (double) view.lengthNanos() / view.columns();
        maxNanos = fromNanos;
    }

    void add(long atNanos, double value) {
        if (value > max) {
            max = value;
            maxNanos = atNanos;
        }
        long at = (long) ((atNanos - fromNanos) / columnNanos);
        if (at != column) {
            column = at;
            columnStart = size();
        }
        if (size() - columnStart == 4) {
            dropMiddle();
        } else if (size() >= 2 && continuesStraight(atNanos, value)) {
            remove(size() - 1);
            columnStart = Math.min(columnStart, size());
        }
        nanos.add(atNanos);
        values.add(value);
    }

    private boolean continuesStraight(long atNanos, double value) {
        int last = size() - 1;
        double before = value(last) - value(last - 1);
        double after = value - value(last);
        double cross = before * (atNanos - nanos(last)) - after * (nanos(last) - nanos(last - 1));
        return before * after >= 0 && Math.abs(cross) <= 1e-9 * Math.abs(before * (atNanos - nanos(last)));
    }

    /** Of the three points after the column's first, drops one that is neither the lowest nor the highest. */
    private void dropMiddle() {
        double a = value(columnStart + 1);
        double b = value(columnStart + 2);
        double c = value(columnStart + 3);
        remove(columnStart + ((c - a) * (c - b) <= 0 ? 3 : (b - a) * (b - c) <= 0 ? 2 : 1));
    }

    private void remove(int index) {
        nanos.removeLong(index);
        values.removeDouble(index);
    }

    public int size() {
        return nanos.size();
    }

    public long nanos(int index) {
        return nanos.getLong(index);
    }

    public double value(int index) {
        return values.getDouble(index);
    }

    public double max() {
        return max;
    }

    /** When the line first reaches its maximum. */
    public long maxNanos() {
        return maxNanos;
    }
}
