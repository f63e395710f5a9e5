package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import java.util.Arrays;
import java.util.stream.Stream;

/** A value for each {@link Measure}. A value that was not measured is NaN. */
public final class Figures {
    private static final Measure[] MEASURES = Measure.values();

    private final double[] values = new double[MEASURES.length];

    Figures() {
        Arrays.fill(values, Double.NaN);
    }

    public double get(Measure measure) {
        return values[measure.ordinal()];
    }

    void set(Measure measure, double value) {
        values[measure.ordinal()] = value;
    }

    /** The higher value of each measure. */
    Figures worse(Figures other) {
        Figures worse = new Figures();
        Arrays.setAll(worse.values, i -> Math.max(values[i], other.values[i]));
        return worse;
    }

    public boolean sameAs(Figures other) {
        return Arrays.equals(values, other.values);
    }

    /** Whether a value was measured and is above its goal. */
    public boolean exceed(Goals goals) {
        return Stream.of(MEASURES).anyMatch(measure -> get(measure) > goals.most(measure));
    }

    /** The same, but ignoring admitted abuse, which is the one measure that more rejections improve. */
    public boolean loseTooMuch(Goals goals) {
        return Stream.of(MEASURES)
                .anyMatch(measure -> measure != Measure.ABUSE_ADMITTED && get(measure) > goals.most(measure));
    }
}
