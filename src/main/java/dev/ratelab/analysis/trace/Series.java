package dev.ratelab.analysis.trace;

import dev.ratelab.analysis.Viewport;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;

/** A line that stays small and loses no spike: each pixel column keeps its first, lowest, highest and last point. */
public final class Series {
    private final Viewport view;
    private final double columnNanos;
    private final LongArrayList nanos = new LongArrayList();
    private final DoubleArrayList values = new DoubleArrayList();
    private long column = -1;
    private int columnStart;
    private double max;
    private long maxNanos;

    public Series(Viewport view) {
        this.view = view;
        columnNanos = (double) view.lengthNanos() / view.columns();
        maxNanos = view.fromNanos();
    }

    public void add(long atNanos, double value) {
        if (value > max) {
            max = value;
            maxNanos = atNanos;
        }
        long at = (long) ((atNanos - view.fromNanos()) / columnNanos);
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

    /** The part of the line between two times. */
    public Series between(long fromNanos, long toNanos) {
        return part(fromNanos, toNanos, view);
    }

    /** The part of the line that another viewport shows, reduced to that viewport's columns. */
    Series in(Viewport other) {
        return other.equals(view) ? this : part(other.fromNanos(), other.toNanos(), other);
    }

    private Series part(long fromNanos, long toNanos, Viewport columns) {
        Series part = new Series(columns);
        for (int point = 0; point < size() && (point == 0 || nanos(point - 1) < toNanos); point++) {
            if (nanos(point) < fromNanos) {
                continue;
            }
            if (part.size() == 0 && point > 0) {
                part.add(fromNanos, valueBefore(point, fromNanos));
            }
            if (nanos(point) <= toNanos) {
                part.add(nanos(point), value(point));
            } else if (point > 0) {
                part.add(toNanos, valueBefore(point, toNanos));
            }
        }
        return part;
    }

    /** The value at a time between this point and the one before it. */
    private double valueBefore(int point, long atNanos) {
        double share = (double) (atNanos - nanos(point - 1)) / (nanos(point) - nanos(point - 1));
        return value(point - 1) + share * (value(point) - value(point - 1));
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
