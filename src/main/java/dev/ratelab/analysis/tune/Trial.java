package dev.ratelab.analysis.tune;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Spec;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** One setting of the tuned rule, and what a run with it gave. */
public final class Trial {
    private final Spec<Algorithm> limiter;

    /** By {@link Measure}; NaN where it was not measured. */
    private final double[] values;

    Trial(Spec<Algorithm> limiter, double[] values) {
        this.limiter = limiter;
        this.values = values;
    }

    public Spec<Algorithm> limiter() {
        return limiter;
    }

    public double value(Measure measure) {
        return values[measure.ordinal()];
    }

    public boolean has(Measure measure) {
        return !Double.isNaN(value(measure));
    }

    /** The same figures, for a setting that is known to decide alike. */
    Trial as(Spec<Algorithm> other) {
        return new Trial(other, values);
    }

    boolean sameFigures(Trial other) {
        return Arrays.equals(values, other.values);
    }

    /** "0.4% of requests rejected and a longest wait of 120 ms". */
    public String describe(List<Measure> measures) {
        return measures.stream()
                .map(measure -> measure.phrase(measure.format(value(measure))))
                .collect(Collectors.joining(" and "));
    }
}
