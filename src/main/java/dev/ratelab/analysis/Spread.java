package dev.ratelab.analysis;

import org.HdrHistogram.Histogram;

/** A distribution of durations, most of which may be zero. */
final class Spread {
    private final Histogram histogram;
    private long zeros;
    private long maxNanos;

    Spread(int significantFigures) {
        histogram = new Histogram(significantFigures);
    }

    void add(long nanos) {
        if (nanos == 0) {
            zeros++;
        } else {
            histogram.recordValue(nanos);
            maxNanos = Math.max(maxNanos, nanos);
        }
    }

    boolean isEmpty() {
        return zeros == 0 && maxNanos == 0;
    }

    Summary.Percentiles percentiles() {
        histogram.recordValueWithCount(0, zeros);
        zeros = 0;
        return new Summary.Percentiles(at(50), at(90), at(99), maxNanos);
    }

    private long at(double percentile) {
        return Math.min(maxNanos, histogram.getValueAtPercentile(percentile));
    }
}
