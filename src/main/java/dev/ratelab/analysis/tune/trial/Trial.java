package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.field.Spec;
import dev.ratelab.text.Message;
import java.util.List;

/** One setting of the tuned rule, and the figures that were measured with it. */
public final class Trial {
    private final Spec<Algorithm> limiter;
    private final List<Figures> atEachEnd;
    private final Figures worst;
    private final boolean locksOut;

    /** There are figures for each of the traffic's {@link Traffic#ends}. */
    Trial(Spec<Algorithm> limiter, List<Figures> atEachEnd, boolean locksOut) {
        this.limiter = limiter;
        this.atEachEnd = atEachEnd;
        this.locksOut = locksOut;
        worst = atEachEnd.stream().reduce(Figures::worse).orElseThrow();
    }

    public Spec<Algorithm> limiter() {
        return limiter;
    }

    /** Whether some legitimate request could never fit. Such a setting never meets the goals. */
    public boolean locksOut() {
        return locksOut;
    }

    /** The figures that are compared with the goals. Where a figure is a range, this has its worse end. */
    public Figures figures() {
        return worst;
    }

    public double value(Measure measure) {
        return worst.get(measure);
    }

    /** The value at each end of the range that a log of whole seconds leaves open, or the only value. */
    public double[] range(Measure measure) {
        return atEachEnd.stream().mapToDouble(figures -> figures.get(measure)).toArray();
    }

    public boolean has(Measure measure) {
        return !Double.isNaN(value(measure));
    }

    public boolean meets(Goals goals) {
        return !locksOut && missed(goals).isEmpty();
    }

    /** A goal that could not be measured counts as missed. */
    public List<Measure> missed(Goals goals) {
        return goals.measures().stream()
                .filter(measure -> !has(measure) || value(measure) > goals.most(measure))
                .toList();
    }

    public Message format(Measure measure) {
        return has(measure)
                ? Numbers.range(range(measure), measure::format)
                : Message.of("analysis.tune.measures.notMeasured");
    }

    /** For example, "0.4% of requests rejected and a longest wait of 120 ms". */
    public Message describe(List<Measure> measures) {
        return Message.allOf(measures.stream()
                .map(measure -> has(measure)
                        ? measure.withAmount(format(measure), value(measure))
                        : Message.of("analysis.tune.measures.noFigure", measure.label()))
                .toList());
    }
}
