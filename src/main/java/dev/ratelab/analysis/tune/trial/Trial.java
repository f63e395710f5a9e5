package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.field.Spec;
import dev.ratelab.text.Message;
import java.util.List;

/**
 * One setting of the tuned rule, and the figures that were measured with it.
 *
 * @param atEachEnd the figures for each of the traffic's {@link Traffic#ends}
 * @param locksOut whether some legitimate request could never fit; such a setting never meets the goals
 */
public record Trial(Spec<Algorithm> limiter, List<Figures> atEachEnd, boolean locksOut) {
    /** The figures that are compared with the goals. Where a figure is a range, this has its worse end. */
    public Figures figures() {
        return atEachEnd.stream().reduce(Figures::worse).orElseThrow();
    }

    public double value(Measure measure) {
        return figures().get(measure);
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
        Message missing = Message.of("analysis.tune.measures.notMeasured");
        return has(measure) ? Numbers.range(range(measure), measure::format) : missing;
    }

    /** For example, "0.4% of requests rejected and a longest wait of 120 ms". */
    public Message describe(List<Measure> measures) {
        return Message.allOf(measures.stream().map(this::describe).toList());
    }

    private Message describe(Measure measure) {
        Message missing = Message.of("analysis.tune.measures.noFigure", measure.label());
        return has(measure) ? measure.withAmount(format(measure), value(measure)) : missing;
    }
}
