package dev.ratelab.analysis.compare;

import dev.ratelab.analysis.Ranged;
import dev.ratelab.analysis.replay.Recording;
import dev.ratelab.analysis.summary.RuleHistory;
import dev.ratelab.analysis.summary.RuleMeter;
import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.analysis.summary.SummaryCollector;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Simulation;
import java.util.Optional;

/**
 * One policy's row in the comparison table. Every figure is measured on the scenario's traffic. The figures are NaN for a policy that states no rate.
 *
 * @param servedAgainstExact the requests served, as a multiple of those that exact logs of the stated limits would serve
 * @param smoothness 1 if no tenth of the span holds more than a tenth of the limit, and 0.1 if one holds the whole limit
 * @param atOnce the same row at the other end of the range that a log of whole seconds leaves open
 */
public record Comparison(Summary summary, double servedAgainstExact, double smoothness, Optional<Comparison> atOnce)
        implements Ranged<Comparison> {
    private static final int SLICES = 10;

    public static Comparison of(Recording recording, Progress progress) {
        return of(recording.setup(), recording.summary(), progress);
    }

    private static Comparison of(RunSetup setup, Summary summary, Progress progress) {
        Optional<Comparison> atOnce =
                summary.atOnce().map(end -> of(setup.atOnce().orElseThrow(), end, progress));
        Optional<Summary.RulePeak> fullest = summary.fullestRule();
        if (fullest.isEmpty()) {
            return new Comparison(summary, Double.NaN, Double.NaN, atOnce);
        }
        double smoothness = smoothness(setup, fullest.get().rule(), summary.spanNanos(), progress);
        return new Comparison(summary, servedAgainstExact(setup, summary, progress), smoothness, atOnce);
    }

    private static double servedAgainstExact(RunSetup setup, Summary summary, Progress progress) {
        Simulation exact = new Simulation(setup.with(Approximation.withExactLogs(setup.policy(), summary.spanNanos())));
        exact.run(progress);
        long served = exact.count(Outcome.ALLOWED) + exact.count(Outcome.DELAYED);
        return served == 0 ? 1 : Summary.share(summary.allowed() + summary.delayed(), served);
    }

    private static double smoothness(RunSetup setup, int rule, long peakSpanNanos, Progress progress) {
        RuleHistory slices = RuleHistory.of(setup.policy(), rule, peakSpanNanos).dividedBy(SLICES);
        RuleMeter meter = new RuleMeter(setup, rule, slices, SummaryCollector.MOST_REMEMBERED);
        Simulation.run(setup, meter, progress);
        Summary.RulePeak spike = meter.fullest().orElseThrow();
        return spike.peak() <= spike.limit() ? 1 : Summary.share(spike.limit(), spike.peak());
    }

    /**
     * How well the limit held. It is 1 if no key went over the limit and no quota went unused. Serving twice the limit halves it,
     * and so does serving half of what an exact log serves.
     */
    public double accuracy() {
        return Math.min(1, servedAgainstExact) / Math.max(1, summary.overshoot().orElse(Double.NaN));
    }
}
