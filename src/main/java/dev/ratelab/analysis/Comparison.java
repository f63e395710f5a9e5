package dev.ratelab.analysis;

import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Simulation;
import java.util.Optional;

/**
 * One policy's row in the comparison table. Every figure is measured on the present traffic.
 *
 * @param servedAgainstExact the requests served, as a multiple of those that exact logs of the stated limits serve
 * @param spike the fullest rule's peak over a tenth of its span
 * @param atOnce the same row at the other end of the range that a log of whole seconds leaves open
 */
public record Comparison(Summary summary, double servedAgainstExact, long spike, Optional<Comparison> atOnce)
        implements Ranged<Comparison> {
    private static final int SLICES = 10;

    public static Comparison of(Recording recording, Progress progress) {
        return of(recording.setup(), recording.summary(), progress);
    }

    private static Comparison of(RunSetup setup, Summary summary, Progress progress) {
        Optional<Comparison> atOnce =
                summary.atOnce().map(other -> of(setup.atOnce().orElseThrow(), other, progress));
        return summary.fullestRule()
                .map(fullest -> new Comparison(
                        summary, servedAgainstExact(setup, summary, progress), spike(setup, fullest, progress), atOnce))
                .orElseGet(() -> new Comparison(summary, Double.NaN, 0, atOnce));
    }

    private static double servedAgainstExact(RunSetup setup, Summary summary, Progress progress) {
        Simulation exact = new Simulation(setup.with(Approximation.withExactLogs(setup.policy(), summary.spanNanos())));
        exact.run(progress);
        long served = exact.count(Outcome.ALLOWED) + exact.count(Outcome.DELAYED);
        return served == 0 ? 1 : Summary.share(summary.allowed() + summary.delayed(), served);
    }

    private static long spike(RunSetup setup, Summary.RulePeak fullest, Progress progress) {
        ReferenceLimit slice =
                fullest.yardstick().over(Math.max(1, fullest.yardstick().spanNanos() / SLICES));
        RuleMeter meter = new RuleMeter(setup, fullest.rule(), slice, SummaryCollector.MOST_REMEMBERED);
        Simulation simulation = new Simulation(setup);
        simulation.observe(meter);
        simulation.run(progress);
        return meter.peak();
    }

    /**
     * How well the limit held: 1 if no key passed it and no quota went unused. Twice the limit halves the figure, and so
     * does serving half of what an exact log serves. It is not a number (NaN) for a policy that states no rate.
     */
    public double accuracy() {
        return Math.min(1, servedAgainstExact) / Math.max(1, summary.overshoot().orElse(Double.NaN));
    }

    /** 1 if no tenth of the span holds more than a tenth of the limit, and 0.1 if one holds the whole limit. */
    public double smoothness() {
        return summary.fullestRule()
                .map(fullest -> spike == 0
                        ? 1
                        : Math.min(1, Summary.share(ExactMath.mulDivUp(fullest.limit(), 1, SLICES), spike)))
                .orElse(Double.NaN);
    }
}
