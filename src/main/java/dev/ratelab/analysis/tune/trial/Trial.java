package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Spec;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** One setting of the tuned rule, and what runs with it gave. */
public final class Trial {
    private final Spec<Algorithm> limiter;

    /** For each of the traffic's {@link Traffic#ends}, the values by {@link Measure}; NaN where one was not measured. */
    private final List<double[]> ends;

    private final double[] worst;
    private final boolean locksOut;

    Trial(Spec<Algorithm> limiter, List<double[]> ends, boolean locksOut) {
        this.limiter = limiter;
        this.ends = ends;
        this.locksOut = locksOut;
        worst = ends.stream().reduce(Trial::worse).orElseThrow();
    }

    /** The higher of each pair of values. */
    static double[] worse(double[] some, double[] others) {
        double[] values = new double[some.length];
        Arrays.setAll(values, i -> Math.max(some[i], others[i]));
        return values;
    }

    public Spec<Algorithm> limiter() {
        return limiter;
    }

    /** Whether some legitimate request could never fit. Such a setting does not meet any goals. */
    public boolean locksOut() {
        return locksOut;
    }

    /** The value that a goal is held against, which is that of the worse end of a range. */
    public double value(Measure measure) {
        return worst[measure.ordinal()];
    }

    /** The value at each end of the range that a log of whole seconds leaves open, or the only value. */
    public double[] range(Measure measure) {
        return ends.stream().mapToDouble(values -> values[measure.ordinal()]).toArray();
    }

    public boolean has(Measure measure) {
        return !Double.isNaN(value(measure));
    }

    public double[] values() {
        return worst;
    }

    List<double[]> ends() {
        return ends;
    }

    public boolean sameFigures(Trial other) {
        return Arrays.equals(worst, other.worst);
    }

    public String format(Measure measure) {
        return Numbers.range(range(measure), measure::format);
    }

    /** "0.4% of requests rejected and a longest wait of 120 ms". */
    public String describe(List<Measure> measures) {
        return measures.stream()
                .map(measure -> has(measure) ? measure.phrase(format(measure)) : "no figure for " + measure.label())
                .collect(Collectors.joining(" and "));
    }
}
